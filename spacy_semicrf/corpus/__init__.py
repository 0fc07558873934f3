"""Readers that turn annotated files into Docs."""

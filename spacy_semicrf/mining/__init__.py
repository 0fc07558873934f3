"""Annotates raw text in bulk, and mines segments and vectors from the result."""

"""Registered functions that let one config suit a corpus of any size and shape."""

"""Checks of a corpus before training, and analysis of a pipeline's errors after it."""

"""Heads: from token states to a distribution over segmentations."""

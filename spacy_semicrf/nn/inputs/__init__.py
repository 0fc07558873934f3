"""Inputs: from a TokenBatch to one vector a token, [N, width]."""

"""Segment encoders: from token states [N, width] to segment vectors [N, reach, width]."""

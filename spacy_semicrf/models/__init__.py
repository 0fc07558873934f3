"""Registered architectures, and the bridge between Thinc and the torch modules."""

"""Encoders, heads and the Policy that joins them."""

"""Trains on batches from the ring and publishes weights."""

"""Replays of an episode."""

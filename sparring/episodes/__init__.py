"""Recorded play, from Kaggle's files and from ours, as batches to imitate."""

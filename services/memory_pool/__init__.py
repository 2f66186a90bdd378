"""Owns the shared-memory ring that feeds one learner."""

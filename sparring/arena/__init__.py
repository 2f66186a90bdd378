"""Using a trained policy."""

"""One training script for each peer. Each runs in that peer's own venv, until it is stopped."""

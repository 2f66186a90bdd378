"""The one trainer, and its objective."""

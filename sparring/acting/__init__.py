"""The one play loop, and the actors that it drives."""

"""Results, ratings and matchmaking."""

"""BatchEnv, its adapters, and finding a game by name."""

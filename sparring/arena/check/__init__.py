"""`sparring check`: finds the conventions that a game breaks."""

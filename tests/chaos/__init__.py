"""Random faults in a real run, and an audit of every step that it trained on. See docs/faults.md."""

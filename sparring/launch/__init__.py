"""Running all services on this machine."""

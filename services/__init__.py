"""The five services. Each is a plain core (core.py) inside a thin gRPC shell (shell.py)."""

"""Sparring's speed beside its peers and beside the machine's limit. Run `python -m benchmarks`."""

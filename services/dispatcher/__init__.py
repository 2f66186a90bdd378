"""Packs and compresses the unrolls of many AI servers."""

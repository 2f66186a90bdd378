"""Keeps membership, the ledger and the run folder. It never carries samples."""

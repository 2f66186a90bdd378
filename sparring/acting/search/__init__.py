"""Strength at play time: averaging over a game's symmetries, and tree search.

Exports get the source of `views`, `settings`, `judge`, `nodes`, `trees` and `planner`, so those keep to
Python 3.7 and NumPy 1.19.
"""

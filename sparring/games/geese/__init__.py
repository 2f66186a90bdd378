"""Hungry Geese."""

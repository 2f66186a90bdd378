"""Agents that run without Sparring."""

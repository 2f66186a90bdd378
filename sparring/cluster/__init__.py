"""Kubernetes: the API as a pod sees it, and `kubectl` as a user does. Names are those of `deploy/`."""

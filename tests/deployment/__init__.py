"""The image, Compose, Kubernetes and monitoring."""

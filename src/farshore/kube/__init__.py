"""One Kubernetes API server: credentials, requests, watches and discovery."""

"""Modules, models and large results: what is too big for Kubernetes, kept in a folder or S3."""

"""Watching and writing what lies beyond the operator's own caches: OCM and direct sites."""

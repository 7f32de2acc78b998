"""Parsers for YAML, durations and quantities."""

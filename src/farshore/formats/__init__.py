"""Reads YAML, durations, quantities, names and settings, and draws charts as text."""

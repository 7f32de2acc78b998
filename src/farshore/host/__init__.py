"""Fetches and supervises real programs on this machine, and gives them certificates."""

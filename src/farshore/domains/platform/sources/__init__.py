"""Fetches the files of a repo onto this machine."""

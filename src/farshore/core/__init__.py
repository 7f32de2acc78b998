"""The errors, flags, logs, folders and backoff that every other package uses."""

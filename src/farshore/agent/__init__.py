"""Runs on a device: takes tasks from the broker and executes them in worker processes."""

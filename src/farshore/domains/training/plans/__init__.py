"""What to do for a job, as pure functions. Start with `job.py`."""

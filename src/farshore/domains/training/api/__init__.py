"""The job kinds, and what we read of their children."""

"""The resource, and what we read of other kinds."""

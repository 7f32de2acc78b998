"""A live, read-only page of what the domains declare, served to the user alone."""

"""What each controller observes, and what wakes it."""

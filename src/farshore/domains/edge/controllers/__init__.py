"""What each edge controller observes, and what wakes it."""

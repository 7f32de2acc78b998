"""What the machine controllers decide, as pure functions."""

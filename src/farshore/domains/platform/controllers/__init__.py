"""What the KfDef controller observes, and what wakes it."""

"""What the FederatedLearning controller observes, and what wakes it."""

"""What to do about a FederatedLearning, as pure functions."""

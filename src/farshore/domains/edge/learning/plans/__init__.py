"""What to do for a FederatedJob or a TrainingRound, as pure functions."""

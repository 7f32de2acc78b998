"""The FederatedJob and TrainingRound kinds."""

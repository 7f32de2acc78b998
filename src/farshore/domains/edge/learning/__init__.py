"""Federated learning on devices: the FederatedJob and TrainingRound kinds."""

"""Federated rounds: updates, models and aggregation. Only what imports numpy is imported late."""

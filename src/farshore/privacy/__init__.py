"""Differential privacy and secure aggregation: the arithmetic, for the operator and the agent."""

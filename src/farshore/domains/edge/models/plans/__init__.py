"""The plans of Models, claims and rollouts."""

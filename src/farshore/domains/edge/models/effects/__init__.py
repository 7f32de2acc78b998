"""What carries out the plans of Models, claims and rollouts."""

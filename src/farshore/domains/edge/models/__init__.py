"""Models on this side of the payload store: their versions, claims and rollouts."""

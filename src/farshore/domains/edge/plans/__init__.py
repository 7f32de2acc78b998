"""The edge domain's decisions, as pure functions."""

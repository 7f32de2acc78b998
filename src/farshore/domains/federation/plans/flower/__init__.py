"""Flower, on a shared SuperLink or one of the resource's own."""

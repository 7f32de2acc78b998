"""Runs a Flower app. Only `protocol` and `launch` can be imported without Flower."""

"""Federated learning across clusters, with Flower or OpenFL."""

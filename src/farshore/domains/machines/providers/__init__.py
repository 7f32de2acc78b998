"""The providers, which create and delete instances."""

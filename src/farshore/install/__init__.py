"""The objects that deploy Farshore, built from the domains' declarations."""

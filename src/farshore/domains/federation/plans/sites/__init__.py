"""The two ways to reach sites, behind one interface."""

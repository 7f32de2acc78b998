"""The code that aggregates updates, delivers models to devices, and stores records."""

"""The code that aggregates updates and delivers models to devices."""

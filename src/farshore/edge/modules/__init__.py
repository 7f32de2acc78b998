"""Modules by reference: pulled into the payload store, and served to devices in chunks."""

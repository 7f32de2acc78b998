"""Platforms installed from KfDef resources. See docs/platform.md."""

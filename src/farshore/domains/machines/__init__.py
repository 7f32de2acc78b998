"""Machines, machine sets and their health. See docs/machines.md."""

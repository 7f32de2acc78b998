"""What the CLI, the dashboard and the Python API share. It knows no kind by name."""

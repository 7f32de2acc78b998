"""How the CLI and the dashboard show and control training jobs."""

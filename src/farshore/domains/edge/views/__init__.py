"""How the CLI and the dashboard show and control devices, tasks and jobs."""

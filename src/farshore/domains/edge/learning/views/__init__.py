"""How the CLI and the dashboard show and control federated jobs and their rounds."""

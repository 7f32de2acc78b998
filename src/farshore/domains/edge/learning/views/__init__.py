"""How users see and steer federated jobs and their rounds."""

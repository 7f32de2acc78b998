"""The Deployment that runs a cloud's machine controllers, and the report on its rollout."""

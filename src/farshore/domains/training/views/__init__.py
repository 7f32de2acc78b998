"""How users see and steer training jobs."""

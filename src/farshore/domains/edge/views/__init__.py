"""How users see and steer devices, tasks and jobs."""

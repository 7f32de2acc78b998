"""Models between runs: what every domain needs to read a Model and to publish to one."""

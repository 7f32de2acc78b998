"""Models, updates and the arithmetic on them. Nothing here knows of Kubernetes or MQTT."""

"""The proplet protocol and the broker connection, shared by the operator and the agent."""

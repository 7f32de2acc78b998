"""Plans the operand, which is the Deployment that runs a cloud's machine controllers."""

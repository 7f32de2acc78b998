"""The local cluster: a real control plane, a broker, the operator and agents, on loopback."""

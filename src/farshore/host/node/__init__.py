"""Real Kubernetes nodes, each in Linux namespaces of its own. See docs/node.md."""

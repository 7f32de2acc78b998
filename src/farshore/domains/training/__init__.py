"""Distributed training jobs of the Kubeflow kinds. See docs/training.md."""

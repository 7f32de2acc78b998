"""Turning the directories of a repo into objects, with kustomize."""

"""Turns the directories of a repo into objects, with kustomize."""

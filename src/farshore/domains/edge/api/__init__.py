"""The edge kinds. Docstrings here become the descriptions in the CRDs."""

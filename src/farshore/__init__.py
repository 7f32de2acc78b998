"""Farshore runs training and compute wherever the data is.

The public Python surface is what `__all__` lists here. Every submodule is internal.
"""

__version__ = "0.1.0"

__all__ = ["__version__"]

"""The demos: their manifests, their guests with sources, and the data for one of them."""

from pathlib import Path

FOLDER = Path(__file__).parent

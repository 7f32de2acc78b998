"""The code that carries out the federation domain's effects."""

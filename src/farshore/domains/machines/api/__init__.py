"""The kinds that the machines domain serves and reads."""

"""What to do about a KfDef, decided with no I/O."""

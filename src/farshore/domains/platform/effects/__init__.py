"""The code that builds a KfDef and writes its objects."""

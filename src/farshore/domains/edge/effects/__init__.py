"""The code that pulls modules into the artifact store."""

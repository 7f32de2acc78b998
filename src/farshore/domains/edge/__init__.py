"""WebAssembly tasks on devices at the far end of an MQTT link. See docs/edge.md."""

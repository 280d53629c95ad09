"""One file a gate. A gate fails only on what is new in the change."""

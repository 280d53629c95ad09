"""What the lint and types gates share: running an outside analyser, and telling what is new in its output."""

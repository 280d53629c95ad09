"""What the transforms that move code or modules have in common."""

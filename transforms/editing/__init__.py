"""Edits to text that leave every other byte alone."""

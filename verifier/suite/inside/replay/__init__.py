"""Stops tests at calls of changed code, and runs its old and new form there, in a guarded fork."""

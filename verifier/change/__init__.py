"""Patches, edits and git ranges become two snapshots and the files that differ between them."""

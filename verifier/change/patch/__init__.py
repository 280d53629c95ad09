"""Reads a patch as people and tools really write them, provided that it has exactly one reading."""

from verifier.change.patch.readings import apply_patch

__all__ = ["apply_patch"]

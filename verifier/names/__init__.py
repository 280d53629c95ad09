"""Modules, imports, scopes and references, resolved from a snapshot without running any of it."""

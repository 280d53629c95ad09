"""Imports, scopes and references: one resolver for the gates and the proofs."""

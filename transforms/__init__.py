"""Refactorings, as clients of the verifier. Start at `planning.plan`."""

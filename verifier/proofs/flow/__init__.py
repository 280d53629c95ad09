"""A normal form of function bodies: two that reach the same one have the same effects in the same order."""

"""Finds what is worth refactoring. It runs none of the project's code, and writes nothing."""

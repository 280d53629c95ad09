"""Builds the report from what the stages concluded."""

"""Asking a model, and reading what it says. Text goes out and text comes back: it is given no tools."""

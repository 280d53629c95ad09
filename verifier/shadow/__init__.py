"""The isolated trees, the project's interpreter, and child processes."""

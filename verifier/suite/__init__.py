"""Running the project's tests, and reading what the recorder saw."""

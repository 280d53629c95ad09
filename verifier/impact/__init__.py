"""The index of what each test needs, and the selection of the tests that a change can affect."""

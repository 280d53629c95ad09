"""`safe-refactor mcp`: navigation and refactoring for agents, beside `verify_change`."""

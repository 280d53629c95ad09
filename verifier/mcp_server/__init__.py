"""`verify-diff mcp`: verdicts for coding agents. Another server adds the tools with `tools.register`."""

"""One module a format, each with `render(audit)`."""

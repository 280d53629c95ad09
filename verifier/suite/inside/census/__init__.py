"""Records what each test needs (functions, files, fixtures, variables) and which shared state it alters."""

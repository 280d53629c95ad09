"""The decisions that campaigns have taken, and which of them fit a piece of code."""

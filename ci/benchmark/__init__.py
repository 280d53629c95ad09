"""Measures verify-diff on real projects: its speed (`timings`) and its test selection (`selection`)."""

"""The report, and one renderer a format. `codes/` has one page a finding code."""

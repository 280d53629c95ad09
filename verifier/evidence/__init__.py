"""What discharges obligations."""

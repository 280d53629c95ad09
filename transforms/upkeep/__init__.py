"""Acts on an audit: fixes its mechanical findings, and keeps the modules' cards."""

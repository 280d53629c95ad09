"""What an address means, and everything that refers to it."""

"""What the two syntax trees say changed, and what would show each change to be right."""

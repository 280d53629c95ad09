"""All that writes to a user's tree."""

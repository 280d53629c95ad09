"""From a goal in words to a branch. A model proposes, transforms edit, and the verifier decides."""

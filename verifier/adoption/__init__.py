"""The edits that `verify-diff init` proposes. Nothing here writes; each part maps old text to new."""

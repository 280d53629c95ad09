"""The GitHub Action: `action.yml` runs `install.py`, then `command`."""

name: verify-diff

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions:
  actions: read
  contents: read
  pull-requests: write

concurrency:
  group: verify-diff-${{ github.ref }}
  cancel-in-progress: true

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          path: project
          persist-credentials: false
      # The gate comes from the base, so that a pull request is not judged by its own code.
      - uses: actions/checkout@v7
        with:
          path: gate
          ref: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - name: Let bubblewrap create user namespaces
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: python -m venv .venv && .venv/bin/pip install --editable ".[dev]"
        working-directory: project
      - uses: ./gate
        with:
          working-directory: project
          fail-on: unproven

# Both hooks judge a whole tree, so they take no file names and also run when a commit only deletes.
# `verbose` shows the findings of an UNPROVEN change, which passes.
- id: verify-diff
  name: verify-diff
  description: Judge the staged change SAFE, UNSAFE or UNPROVEN.
  entry: verify-diff hook commit
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: verify-diff-push
  name: verify-diff (push)
  description: Judge the commits being pushed SAFE, UNSAFE or UNPROVEN.
  entry: verify-diff hook push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

name: verify-diff
description: Says whether a pull request or push to a Python project is SAFE, UNSAFE or UNPROVEN, and shows why.
branding:
  icon: check-circle
  color: green

inputs:
  fail-on:
    description: "The verdict that fails the step: unsafe, unproven (which includes unsafe) or never."
    default: unsafe
  accept:
    description: Finding codes that may stay open under `fail-on unproven`, separated by spaces or commas.
    default: ""
  accept-label:
    description: The label with which a maintainer accepts all open findings until the next push. Empty for none.
    default: accept-unproven
  refactor:
    description: Whether the change claims to keep behaviour, so that any difference is UNSAFE.
    default: "false"
  python:
    description: The project's interpreter. By default its virtual environment, or else the python on PATH.
    default: ""
  test-cmd:
    description: The test command. By default the base's setting, or else the whole pytest suite.
    default: ""
  working-directory:
    description: The project's folder.
    default: .
  sandbox:
    description: Whether to run the project's code under bubblewrap, which must be installed.
    default: "false"
  index:
    description: Whether to run only the tests that the change can affect, by an index that pushes keep in the cache.
    default: "false"
  jobs:
    description: Processes at a time, for probes and, if the project has pytest-xdist, for tests.
    default: ""
  shard:
    description: "Run one part of the suite, such as 1/4, and give its evidence as the output `evidence`. There is no verdict."
    default: ""
  merge:
    description: A folder that holds the evidence of every shard. The verdict then rests on that.
    default: ""
  comment:
    description: Whether to keep one comment on the pull request up to date, where the token may.
    default: "true"
  sarif:
    description: A file to write the findings to, as SARIF.
    default: ""
  token:
    description: Fetches missing history, reads labels and writes the comment. Tests are not given it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: SAFE, UNSAFE or UNPROVEN. Empty if there is no verdict.
    value: ${{ steps.verify.outputs.verdict }}
  report:
    description: The path of the JSON report. Empty if there is no verdict.
    value: ${{ steps.verify.outputs.report }}
  evidence:
    description: With `shard`, the path of the file to hand to the job that merges.
    value: ${{ steps.verify.outputs.evidence }}

runs:
  using: composite
  steps:
    - id: install
      name: Install verify-diff apart from the project
      shell: bash
      run: |
        "$(command -v python3 || command -v python)" -I "$GITHUB_ACTION_PATH/verifier/action/install.py" "$GITHUB_ACTION_PATH"

    - id: place
      if: inputs.index == 'true'
      name: Find the index's folder
      shell: bash
      env:
        INPUT_PROGRAM: ${{ steps.install.outputs.program }}
      run: |
        "$INPUT_PROGRAM" -I -c 'from verifier.impact.store import index_folder; print(f"folder={index_folder()}")' >> "$GITHUB_OUTPUT"

    - id: restore
      if: inputs.index == 'true'
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.place.outputs.folder }}
        key: verify-diff-${{ runner.os }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.sha }}
        restore-keys: verify-diff-${{ runner.os }}-${{ github.job }}-${{ strategy.job-index }}-

    # One step both judges and publishes, so no verdict waits in a file that tests could write.
    # `exec` leaves no shell behind that holds the token or reads on in its script.
    - id: verify
      name: Verify the change
      shell: bash
      env:
        INPUT_PROGRAM: ${{ steps.install.outputs.program }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        INPUT_REFACTOR: ${{ inputs.refactor }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_TEST_CMD: ${{ inputs.test-cmd }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
        INPUT_INDEX: ${{ inputs.index }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: exec "$INPUT_PROGRAM" -I -m verifier action

    # A pull request's code must have no say in which tests later runs skip.
    - id: save
      if: inputs.index == 'true' && github.event_name == 'push'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.place.outputs.folder }}
        key: ${{ steps.restore.outputs.cache-primary-key }}

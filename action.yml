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

runs:
  using: composite
  steps:
    - id: install
      name: Install verify-diff apart from the project
      shell: bash
      run: |
        "$(command -v python3 || command -v python)" -I "$GITHUB_ACTION_PATH/verifier/action/install.py" "$GITHUB_ACTION_PATH"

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
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: exec "$INPUT_PROGRAM" -I -m verifier action

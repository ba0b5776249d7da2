name: Culprit
description: Says why a workflow run failed, and whether it is the change's fault. Needs no server.
inputs:
  token:
    description: Needs actions, checks and contents to read, and write access for what is opted in to.
    default: ${{ github.token }}
  run-url:
    description: The run to answer. By default, the one that triggered a workflow_run event.
    default: ${{ github.event.workflow_run.html_url }}
  comment:
    description: Keep one comment on the run's pull request.
    default: "false"
  rerun:
    description: Run a known flaky or infrastructure failure again, once.
    default: "false"
  retention-days:
    description: How long the cached history keeps log lines.
    default: "14"
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22
    - name: Build Culprit
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --no-audit --no-fund --loglevel=error
    - name: Restore the history
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/culprit
        key: culprit-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: culprit-
    - name: Triage
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        RUN_URL: ${{ inputs.run-url }}
        CULPRIT_COMMENT: ${{ inputs.comment }}
        CULPRIT_RERUN: ${{ inputs.rerun }}
        CULPRIT_RETENTION_DAYS: ${{ inputs.retention-days }}
        CULPRIT_DATA: ${{ runner.temp }}/culprit
      run: |
        # The run comes first, so that it is answered even if the rate limit cuts the backfill short.
        node "$GITHUB_ACTION_PATH/dist/cli.js" triage "$RUN_URL" --summary
        node "$GITHUB_ACTION_PATH/dist/cli.js" triage "github:$GITHUB_REPOSITORY" ||
          echo 'The next run goes on with the history.'
    - name: Save the history
      if: ${{ !cancelled() }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/culprit
        key: culprit-${{ github.run_id }}-${{ github.run_attempt }}

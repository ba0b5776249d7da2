# Copy this to .github/workflows/culprit.yml.
name: Culprit
on:
  workflow_run:
    workflows: [CI] # the names of your workflows
    types: [completed]
permissions:
  actions: read # write, for `rerun`
  checks: read
  contents: read
  pull-requests: write
# One at a time, so that each starts from the history that the last one saved.
concurrency: culprit
jobs:
  culprit:
    runs-on: ubuntu-latest
    steps:
      # No code of the pull request is checked out or run.
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.CULPRIT_REPOSITORY }} # your copy of Culprit, as owner/name
          persist-credentials: false
      - uses: ./
        with:
          comment: true

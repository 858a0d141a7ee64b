# Set the secret OPENAI_API_KEY, and the variable TWENTYFOLD_PACKAGE to what pip installs
# Twentyfold from, such as git+https://HOST/OWNER/twentyfold@COMMIT.
name: Gate

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions: {}

concurrency:
  group: gate-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  gate:
    # Landlock confines the service here, with nothing to install.
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          # The baseline is read from the merge's first parent, which is the target branch.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
      - name: Install
        env:
          TWENTYFOLD_PACKAGE: ${{ vars.TWENTYFOLD_PACKAGE }}
        run: pip install -r requirements.txt "${TWENTYFOLD_PACKAGE:?}"
      - name: Gate against the target branch's baseline
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          TWENTYFOLD_TRUSTED_HOSTS: ${{ vars.TWENTYFOLD_TRUSTED_HOSTS }}
          ACCEPT: ${{ contains(github.event.pull_request.labels.*.name, 'accept-task-changes') }}
        run: |
          if [ "$ACCEPT" = true ]; then set -- --accept-task-changes; fi
          twentyfold ci --baseline baseline.jsonl.gz "$@" \
            --summary "$RUNNER_TEMP/answer/summary.md" --junit "$RUNNER_TEMP/answer/junit.xml"
      - name: Show the answer
        if: ${{ !cancelled() }}
        run: cat "$RUNNER_TEMP/answer/summary.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: answer
          path: ${{ runner.temp }}/answer
          overwrite: true

  # A job apart, so that the pull request's code never has a token that can write.
  comment:
    needs: gate
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: answer
      - name: Post the answer
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file summary.md --edit-last --create-if-none

name: Leaderboard

on:
  pull_request:
    types: [opened, reopened, synchronize, labeled]
    paths: ["splits/**"]
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # A pull request's files are only ever data here: the scorer comes from the base branch, and
  # the job has no secrets and cannot write.
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          path: proposed
          fetch-depth: 2
          persist-credentials: false
      - name: Take the base from the merge's first parent
        run: git -C proposed worktree add --detach ../base HEAD^1
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install ./base
      - name: Score every entry
        run: mupeg leaderboard --root proposed --format markdown --html site >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: leaderboard-preview
          path: site
      # Adding the label approves the commit that it was added to; a later push is checked again.
      - name: Refuse changes to the truth, the baselines and existing entries
        if: github.event.label.name != 'changes-approved'
        run: mupeg leaderboard --root proposed --added-since base > /dev/null

  build:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      - run: mupeg leaderboard --html site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4

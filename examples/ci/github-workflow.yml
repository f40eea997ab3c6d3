name: Verify
on: pull_request
permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The proof needs the merge base.
          persist-credentials: false
      - uses: YOUR-ORGANISATION/pullwright@main
        with:
          review: true # Leave out `with` and `env` for the proof alone.
          fail-on: high
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # A fork gets no secret, and so only the checks.

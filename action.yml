name: Pullwright verify
description: Proves a pull request with its own tests, in a sandbox and with no model. It can also review it.

inputs:
  base:
    description: What the change would be merged into.
    default: ${{ github.event.pull_request.base.sha }}
  head:
    description: The change.
    default: ${{ github.event.pull_request.head.sha }}
  impacted:
    description: Set to true to run only the tests near the change.
    default: "false"
  review:
    description: Set to true to review the change too. With no model's key in the step's env, only the checks look at it.
    default: "false"
  model:
    description: The reviewer, as provider/name. By default the key chooses.
    default: ""
  fail-on:
    description: critical, high, medium or low. The job fails if a test or a check shows the review a fault this grave.
    default: ""

outputs:
  verdict:
    description: proven, checked, flagged, failed or inconclusive.
    value: ${{ steps.verify.outputs.verdict }}
  proof:
    description: The path of the proof, as JSON.
    value: ${{ steps.verify.outputs.proof }}
  sarif:
    description: The path of the review's findings, as SARIF.
    value: ${{ steps.review.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Set up Pullwright
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/setup"'

    # Ubuntu 24.04 keeps bubblewrap from making namespaces. A hosted runner is thrown away after the job.
    - name: Allow the sandbox
      if: runner.environment == 'github-hosted' && runner.os == 'Linux'
      shell: bash
      run: sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0

    - name: Verify
      id: verify
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        HEAD: ${{ inputs.head }}
        IMPACTED: ${{ inputs.impacted }}
      run: |
        flags=(--base="$BASE" --head="$HEAD" --markdown-file="$GITHUB_STEP_SUMMARY" --json)
        if [ "$IMPACTED" = true ]; then flags+=(--impacted); fi
        proof="$RUNNER_TEMP/pullwright-proof.json"
        status=0
        node "$GITHUB_ACTION_PATH/dist/bundle/main.js" verify "${flags[@]}" >"$proof" || status=$?
        verdict="$(node -p 'require(process.argv[1]).verdict ?? "inconclusive"' "$proof")"
        if [ -s "$GITHUB_STEP_SUMMARY" ]; then echo "Verdict: $verdict. The job's summary has the proof."; fi
        printf 'verdict=%s\nproof=%s\n' "$verdict" "$proof" >>"$GITHUB_OUTPUT"
        exit "$status"

    # A change that fails its proof is reviewed too. The proof's test results are reused.
    - name: Review
      id: review
      if: ${{ !cancelled() && inputs.review == 'true' && steps.verify.outputs.verdict != '' }}
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        HEAD: ${{ inputs.head }}
        MODEL: ${{ inputs.model }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        sarif="$RUNNER_TEMP/pullwright-review.sarif"
        flags=(--base="$BASE" --head="$HEAD" --markdown-file="$GITHUB_STEP_SUMMARY" --sarif="$sarif")
        if [ -n "$MODEL" ]; then flags+=(--model="$MODEL"); fi
        if [ -n "$FAIL_ON" ]; then flags+=(--fail-on="$FAIL_ON"); fi
        status=0
        # The runner would obey a line of the change's own that starts with "::".
        pause="$(node -p 'crypto.randomUUID()')"
        echo "::stop-commands::$pause"
        node "$GITHUB_ACTION_PATH/dist/bundle/main.js" review "${flags[@]}" 2>&1 || status=$?
        echo "::$pause::"
        if [ -f "$sarif" ]; then echo "sarif=$sarif" >>"$GITHUB_OUTPUT"; fi
        exit "$status"

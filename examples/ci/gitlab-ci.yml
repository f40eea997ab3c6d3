# The runner must let jobs make user namespaces: see docs/verify.md.
.pullwright:
  image: node:22-bookworm # Add your project's toolchains to it.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # The proof needs the merge base.
    PULLWRIGHT_SOURCE: https://gitlab.example.com/YOUR-GROUP/pullwright.git
  before_script:
    - tool="$CI_PROJECT_DIR.pullwright" # A shell executor's user may write here, and finds the last job's copy.
    - rm -rf "$tool"
    - git clone --depth 1 "$PULLWRIGHT_SOURCE" "$tool"
    - '"$tool/scripts/setup"'
    - export PULLWRIGHT="$tool/dist/bundle/main.js"

pullwright-verify:
  extends: .pullwright
  script:
    - >-
      node "$PULLWRIGHT" verify --markdown-file=proof.md
      --base="$CI_MERGE_REQUEST_DIFF_BASE_SHA" --head="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
  artifacts:
    when: always
    expose_as: proof
    paths: [proof.md]

# Give it a model with a masked variable such as ANTHROPIC_API_KEY. Without one, only the checks look at the change.
pullwright-review:
  extends: .pullwright
  script:
    - >-
      node "$PULLWRIGHT" review --markdown-file=review.md --fail-on=high
      --base="$CI_MERGE_REQUEST_DIFF_BASE_SHA" --head="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
  artifacts:
    when: always
    expose_as: review
    paths: [review.md]

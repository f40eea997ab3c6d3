project:
  test: sh run-tests.sh
proof:
  hunkSeconds: 60
budget:
  steps: 50
policy:
  forbiddenPaths: [vendor/**]
  commands:
    ask: [date]

# Finds tests that both pass and fail on one commit, and has the agent mend or quarantine them.
# Put your own repositories below. To measure only, at no model cost:
#   pullwright campaign run flaky-tests.yml --dry-run
name: flaky-tests
title: Make flaky tests reliable
repositories:
  - github:acme/*

# The harness runs the suite this often on the base, and at least as often on the agent's change.
flakyTests: { runs: 20 }

instructions: |
  The harness has measured that the tests named below are flaky. Find out why each one is: a race, a
  clock, randomness, the order of tests, or state that they share. Give that diagnosis as your plan's summary.

  Remove the cause, in the code or in the test's set-up, and keep each test's name and assertions. You
  need add no test: the harness shows the fix by running the suite many times. Do not add retries or sleeps.

  If you cannot remove the cause, quarantine the test: skip it in its runner's usual way, with your
  diagnosis in a comment. When the harness objects, finish again and say why. A person then decides.

pilot: 5
wave: 20
minSuccessPercent: 50
budget: { usd: 100, usdPerRepository: 5 }
# schedule: "0 2 * * SAT"
# batch: true

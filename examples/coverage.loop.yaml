# drover loop start examples/coverage.loop.yaml
goal: Raise line coverage to 90%, with tests that would catch a real mistake.

rows:
  suite: npm test
  halfway: npx c8 --check-coverage --lines 75 npm test
  coverage: npx c8 --check-coverage --lines 90 npm test

milestones:
  first-half: [suite, halfway]
  done: [coverage]

red_lines:
  - rule: Leave what coverage measures alone
    paths: [.c8rc.json, .nycrc]
  - No test without an assertion

standing:
  - Test through public functions, and mock only the network.

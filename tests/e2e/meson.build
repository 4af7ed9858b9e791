script_tests += {
  # Watching.
  'e2e/top': {'alone': true},
  'e2e/watch': {'alone': true},

  # Recording.

  # Reading.
  'e2e/corpus': {},
  'e2e/reading': {},
}

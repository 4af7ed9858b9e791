script_tests += {
  # Watching.

  # Recording.

  # Reading.
  'e2e/corpus': {},
}

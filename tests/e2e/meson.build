script_tests += {
  # Watching.

  # Recording.

  # Reading.
}

cli_sources = files(
  'command.c',
  'console.c',
  'console_linux.c',
  'main.c',
  # Watching.

  # Recording.

  # Reading.
)

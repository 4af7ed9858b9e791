cli_sources = files(
  'command.c',
  'console.c',
  'console_linux.c',
  'main.c',
  # Watching.

  # Recording.
  'doctor.c',
  'record.c',
  'set_options.c',

  # Reading.
)

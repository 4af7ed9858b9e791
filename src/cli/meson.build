flag_parser_sources = files(
  'command.c',
  'console.c',
  is_windows ? 'console_windows.c' : 'console_linux.c',
  'log_tools.c',
  'windows_flags.c',
)

cli_sources = flag_parser_sources + files(
  'commands.c',
  'host_options.c',
  'main.c',
  'serve.c',
  # Watching.
  'counters.c',
  'follow.c',
  'reading_text.c',
  'textfile.c',
  'top.c',
  'top_screen.c',
  'top_text.c',
  'watch.c',
  'watch_columns.c',

  # Recording.
  'doctor.c',
  'record.c',
  'option_advice.c',
  'set_options.c',

  # Reading.
  'diff.c',
  'diff_gate.c',
  'diff_output.c',
  'diff_sides.c',
  'explain.c',
  'export.c',
  'export_output.c',
  'info.c',
  'merge.c',
  'open_names.c',
  'open_trace.c',
  'query_options.c',
  'report.c',
  'result_output.c',

  # Windows' own tools.
  'log_tools_trace.c',
  is_windows ? 'log_tools_windows.c' : 'log_tools_linux.c',
  'relog.c',
  'typeperf.c',
  'typeperf_list.c',
)
if is_windows
  cli_sources += files('screen_windows.c')
else
  cli_sources += files('screen_linux.c')
endif

# Each folder adds its own.
subdir('control')
subdir('describe')
subdir('runs')
subdir('sets')
subdir('tools')
subdir('unattended')

app_sources = files(
  # Watching.
  'host.c',
  'monitor.c',
  'process_trace.c',

  # Recording.
  'doctor.c',
  'read_back.c',
  'recording/alert_target.c',
  'recording/collectors.c',
  'recording/files.c',
  'recording/last_save.c',
  'recording/logged_back_end.c',
  'recording/memory.c',
  'recording/moving.c',
  'recording/native_back_end.c',
  'recording/recording.c',
  'recording/saving.c',
  'self_test.c',

  # Both ends of a link to another machine.
  'remote/answers.c',
  'remote/back_end.c',
  'remote/pieces.c',
  'remote/questions.c',
  'remote/record_errand.c',
  'remote/recording_words.c',
  'remote/server.c',
  'remote/watch_errand.c',

  # Reading.
  'export_file.c',
  'merging.c',
  'name_writer.c',
  'small_table.c',
  'stack_warnings.c',
  'trace_rename.c',
  is_windows ? 'trace_rename_windows.c' : 'trace_rename_linux.c',
  is_windows ? 'viewers_windows.c' : 'viewers_linux.c',
)
# Each folder adds its own.
subdir('control')
subdir('rewind')
subdir('runs')
subdir('sets')
subdir('unattended')

app_deps = [merge_dep, collectors_dep, live_dep, recorder_dep, config_dep, view_dep, export_dep]
app_lib = static_library('app', app_sources, c_args: strict_args, dependencies: app_deps)
app_dep = declare_dependency(link_with: app_lib, dependencies: [base_dep, app_deps])

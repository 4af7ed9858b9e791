spike_load = executable(
  'spike',
  'spike.c',
  c_args: '-fno-omit-frame-pointer',
  dependencies: threads,
  override_options: ['b_sanitize=none'],
)
script_tests += {'gui/rewind/window': {'suite': ['gui'], 'depends': [kymo_gui, spike_load]}}

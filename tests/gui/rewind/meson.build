spike_load = executable(
  'spike',
  'spike.c',
  c_args: '-fno-omit-frame-pointer',
  dependencies: threads,
  override_options: ['b_sanitize=none'],
)
script_tests += {'gui/rewind/window': {'is_long': true, 'suite': ['gui'], 'depends': [kymo_gui, spike_load]}}

program = executable('test_parts', 'test_parts.c', dependencies: ui_dep)
test('gui/rewind/parts', isolated, args: program, suite: 'gui')

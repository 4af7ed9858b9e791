spike_load = executable(
  'spike',
  'spike.c',
  c_args: '-fno-omit-frame-pointer',
  dependencies: threads,
  override_options: ['b_sanitize=none'],
)
script_tests += {
  'gui/rewind/window': {'suite': ['gui'], 'depends': [kymo_gui, spike_load], 'is_long': true},
}

program = executable('test_parts', 'test_parts.c', dependencies: ui_dep)
test('gui/rewind/parts', isolated, args: program, suite: 'gui')

pieces = executable('pieces', 'pieces.c', dependencies: ui_dep)
keys = executable('keys', 'keys.c', dependencies: ui_dep)
template = custom_target(
  command: [
    find_program('xgettext'),
    ['--directory', meson.project_source_root(), '--files-from', '@INPUT@', '--output', '@OUTPUT@'],
    xgettext_args,
  ],
  input: '../../data/po/POTFILES',
  output: 'kymo.pot',
  depends: [core_labels, kymo_gui],
)
script_tests += {
  'gui/language': {'suite': ['gui'], 'depends': template},
  'gui/preferences': {'suite': ['gui'], 'depends': [kymo_gui, keys]},
  'gui/analyzer': {'suite': ['gui'], 'depends': kymo_gui},
  'gui/pieces': {'suite': ['gui'], 'depends': pieces},
  'gui/window': {'suite': ['gui'], 'depends': [kymo_gui, pieces]},
}

# This has one file of the window, and stands in for the core under it.
program = executable(
  'test_record_job',
  'test_record_job.c',
  '../../ui/record_job.c',
  dependencies: [base_dep, widgets_dep],
)
test('gui/record_job', isolated, args: program, suite: 'gui')

subdir('counters')
subdir('details')
subdir('processes')
subdir('remote')
subdir('rights')
subdir('findings')
subdir('rewind')
subdir('sets')

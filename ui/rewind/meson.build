part_resources += import('gnome').compile_resources(
  'rewind-resources',
  'resources.gresource.xml',
  c_name: 'ky_rewind_ui',
)
part_sources += files(
  'absence.c',
  'attach.c',
  'digest.c',
  'flame_pane.c',
  'function_model.c',
  'keeping.c',
  'live_stacks.c',
  'next_step.c',
  'rewinder.c',
  'stretch_jobs.c',
  'stretch_view.c',
  'task_model.c',
)

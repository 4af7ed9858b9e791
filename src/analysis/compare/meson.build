analysis_sources += files(
  'common_names.c',
  'compare.c',
  'flame_diff.c',
  'keys.c',
  'notes.c',
  'question.c',
  'readings.c',
  'rows.c',
  'selection.c',
  'verdict.c',
)

analysis_sources += files(
  'broken_stacks.c',
  'damage.c',
  'flaws.c',
  'lost_events.c',
  'missing_symbols.c',
  'rules.c',
)

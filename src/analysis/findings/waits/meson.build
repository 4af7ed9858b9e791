analysis_sources += files(
  'chain.c',
  'habits.c',
  'rules.c',
  'scene.c',
  'second_look.c',
  'slow_storage.c',
  'stacks.c',
  'stall.c',
  'stall_text.c',
  'storage_counters.c',
  'storage_waits.c',
  'verdict.c',
)

analysis_sources += files(
  'chain.c',
  'rules.c',
  'scene.c',
  'slow_storage.c',
  'stacks.c',
  'stall.c',
  'stall_text.c',
  'storage_counters.c',
  'storage_waits.c',
  'verdict.c',
)

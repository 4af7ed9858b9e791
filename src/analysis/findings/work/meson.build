analysis_sources += files(
  'commands.c',
  'holders.c',
  'interrupt_storm.c',
  'job_shape.c',
  'memory_growth.c',
  'rise.c',
  'rules.c',
  'storm_text.c',
  'storms.c',
)

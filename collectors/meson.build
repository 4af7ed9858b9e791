subdir(is_windows ? 'windows' : 'linux')
subdir('inspect')
subdir('stream')
collectors_sources += files(
  'counter_catalogue.c',
  'counter_instances.c',
  'counter_poll.c',
  'counter_survey.c',
  'counters.c',
  'growth.c',
  'outbox.c',
  'selection.c',
  'series_log.c',
)

collectors_deps = [capture_dep, counter_dep, etl_dep, symbols_dep, system_deps]
collectors_lib = static_library(
  'collectors',
  collectors_sources,
  c_args: strict_args + per_event_args,
  dependencies: collectors_deps,
)
collectors_dep = declare_dependency(link_with: collectors_lib, dependencies: collectors_deps)

analysis_sources = files(
  'analysis.c',
  'counters_table.c',
  'cpu_time.c',
  'derived.c',
  'diagnostics_table.c',
  'event_tables.c',
  'images_table.c',
  'memory_tables.c',
  'network_table.c',
  'precise_table.c',
  'presets.c',
  'process_jobs.c',
  'process_links.c',
  'process_tree.c',
  'processor_tables.c',
  'samples_table.c',
  'states_table.c',
  'storage_tables.c',
  'system_table.c',
  'task_tables.c',
  'tree_table.c',
  'tree_text.c',
  'waits.c',
)
subdir('compare')
subdir('findings')

analysis_deps = [table_dep, trace_dep]
analysis_lib = static_library(
  'analysis',
  analysis_sources,
  c_args: strict_args,
  dependencies: analysis_deps,
)
analysis_dep = declare_dependency(link_with: analysis_lib, dependencies: analysis_deps)

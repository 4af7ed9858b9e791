analysis_deps = [table_dep, trace_dep]
analysis_lib = static_library(
  'analysis',
  'analysis.c',
  'counters_table.c',
  'cpu_time.c',
  'diagnostics_table.c',
  'images_table.c',
  'presets.c',
  'samples_table.c',
  'task_tables.c',
  c_args: strict_args,
  dependencies: analysis_deps,
)
analysis_dep = declare_dependency(link_with: analysis_lib, dependencies: analysis_deps)

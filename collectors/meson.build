collectors_sources = files(
  # Counters.
  'linux/proc_parse.c',
  'linux/procfs.c',

  # Kernel events.
)
collectors_deps = [capture_dep, counter_dep, traceevent]
collectors_lib = static_library(
  'collectors',
  collectors_sources,
  c_args: strict_args,
  dependencies: collectors_deps,
)
collectors_dep = declare_dependency(link_with: collectors_lib, dependencies: collectors_deps)

live_lib = static_library(
  'live',
  'history.c',
  'live.c',
  'threads.c',
  c_args: strict_args,
  dependencies: counter_dep,
)
live_dep = declare_dependency(link_with: live_lib, dependencies: counter_dep)

base_lib = static_library(
  'base',
  'arena.c',
  'clock.c',
  'clock_linux.c',
  'error.c',
  'escape.c',
  'file_linux.c',
  'map.c',
  'memory.c',
  'number.c',
  'program_linux.c',
  'text.c',
  'thread_linux.c',
  'utf.c',
  c_args: strict_args,
  include_directories: includes,
  dependencies: [math, threads],
)
base_dep = declare_dependency(
  link_with: base_lib,
  include_directories: includes,
  dependencies: [math, threads],
)

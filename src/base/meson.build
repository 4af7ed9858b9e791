base_sources = files(
  'arena.c',
  'clock.c',
  'error.c',
  'escape.c',
  'key_sort.c',
  'map.c',
  'memory.c',
  'number.c',
  'path.c',
  'text.c',
  'utf.c',
)
if is_windows
  base_sources += files(
    'clock_windows.c',
    'command_line_windows.c',
    'disk_windows.c',
    'file_windows.c',
    'local_path_windows.c',
    'program_windows.c',
    'thread_windows.c',
    'volumes_windows.c',
    'win32.c',
  )
  base_sources += is_mingw ? files('stack_guard_windows.c') : []
  base_deps = [math]
else
  base_sources += files(
    'clock_linux.c',
    'disk_linux.c',
    'file_linux.c',
    'local_path_linux.c',
    'program_linux.c',
    'thread_linux.c',
  )
  base_deps = [math, threads]
endif
if minizip.found()
  base_sources += files('zip_stream.c')
  base_deps += minizip
endif
base_lib = static_library(
  'base',
  base_sources,
  c_args: strict_args,
  include_directories: includes,
  dependencies: base_deps,
)
base_dep = declare_dependency(
  link_with: base_lib,
  include_directories: includes,
  dependencies: base_deps,
)

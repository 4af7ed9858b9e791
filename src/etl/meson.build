etl_sources = files(
  # Writing.
  'record_writer.c',
  'writer.c',
  # Reading.
)
etl_deps = [event_dep]
etl_lib = static_library('etl', etl_sources, c_args: strict_args, dependencies: etl_deps)
etl_dep = declare_dependency(link_with: etl_lib, dependencies: etl_deps)

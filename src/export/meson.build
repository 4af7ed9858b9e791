export_sources = files(
  'export.c',
  'formats.c',
  'output.c',

  # Stacks.
  'call_tree.c',
  'firefox.c',
  'firefox_markers.c',
  'firefox_samples.c',
  'flame_diff.c',
  'flame_graph.c',
  'flame_svg.c',
  'folded.c',
  'gzip.c',
  'json.c',
  'perfetto.c',
  'perfetto_samples.c',
  'pprof.c',
  'profile.c',
  'protobuf.c',
  'speedscope.c',

  # Counters.
  'derived_counters.c',
  'openmetrics.c',
  'pdh_csv.c',
  'readings.c',
)
export_deps = [analysis_dep, counter_dep]
export_lib = static_library('export', export_sources, c_args: strict_args, dependencies: export_deps)
export_dep = declare_dependency(link_with: export_lib, dependencies: export_deps)

collectors_sources = files(
  # Counters.
  'linux/counter_catalogue.c',
  'linux/counter_disk.c',
  'linux/counter_instances.c',
  'linux/counter_memory.c',
  'linux/counter_network.c',
  'linux/counter_poll.c',
  'linux/counter_processor.c',
  'linux/counter_system.c',
  'linux/counter_tasks.c',
  'linux/counters.c',
  'linux/outbox.c',
  'linux/proc_parse.c',
  'linux/procfs.c',
  'linux/sweep.c',
  'linux/sweep_events.c',

  # Kernel events.
  'linux/perf_activity.c',
  'linux/perf_buffer.c',
  'linux/perf_collector.c',
  'linux/perf_record.c',
  'linux/perf_session.c',
  'linux/perf_targets.c',
  'linux/perf_translator.c',
  'linux/process_poll.c',
  'linux/process_watch.c',
  'linux/rundown.c',
  'linux/system.c',
  'linux/task_table.c',
  'linux/tracepoints.c',
)
collectors_deps = [capture_dep, counter_dep, traceevent]
collectors_lib = static_library(
  'collectors',
  collectors_sources,
  c_args: strict_args,
  dependencies: collectors_deps,
)
collectors_dep = declare_dependency(link_with: collectors_lib, dependencies: collectors_deps)

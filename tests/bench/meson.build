# Only `./dev bench` builds these.
programs = {
  'busy': {
    'c_args': ['-fno-omit-frame-pointer', '-fno-optimize-sibling-calls'],
    'dependencies': threads,
  },
  'regroup': {'dependencies': view_dep},
  'replay': {
    'dependencies': [collectors_dep, recorder_dep],
    'link_args': '-Wl,--wrap=ky_perf_session_open,--wrap=poll,--wrap=epoll_wait',
    'sources': files('replay_kernel.c'),
  },
  'ring': {'dependencies': ring_dep},
}
if with_gui
  programs += {'frame': {'dependencies': ui_dep}}
endif

benchmarks = [kymo, workloads, big_trace] + (with_gui ? [kymo_gui] : [])
foreach name, options : programs
  benchmarks += executable(name, name + '.c', kwargs: options, build_by_default: false)
endforeach
alias_target('benchmarks', benchmarks)

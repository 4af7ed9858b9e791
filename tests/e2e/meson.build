# On both systems.
script_tests += {'e2e/corpus': {}, 'e2e/formats': {}, 'e2e/names': {}, 'e2e/reading': {}}
script_tests += {'e2e/merge': {}, 'e2e/windows_symbols': {}}
script_tests += {'e2e/export': {'depends': odd_trace}}
script_tests += {'e2e/export_counters': {}, 'e2e/textfile': {}}
if uses_wine
  subdir_done()
endif

script_tests += {
  'e2e/includes': {},
  'e2e/manual': {},

  'e2e/export_consumers': {'depends': odd_trace},

  # Watching.
  'e2e/metrics': {},
  'e2e/top': {'alone': true},
  'e2e/watch': {},

  # Recording.
  'e2e/hostile_names': {},
  'e2e/merge_recordings': {},
  'e2e/record': {'alone': true},
  'e2e/stacks': {'alone': true},
  'e2e/record_usage': {'suite': ['e2e', 'core', 'threads']},
}
if with_elf
  script_tests += {'e2e/linux_symbols': {}}
endif

unit_tests += {'findings/cpu/rules': {'sources': [story, files('machine.c')]}}
script_tests += {'findings/cpu/corpus': {}}
if uses_wine
  subdir_done()
endif

burner = executable(
  'burner',
  'burner.c',
  dependencies: threads,
  override_options: ['b_sanitize=none', 'optimization=1'],
)
script_tests += {'findings/cpu/recorded': {'alone': true, 'depends': burner}}

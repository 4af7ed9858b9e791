unit_tests += {'findings/waits/rules': {'sources': [story, files('play.c')]}}
if uses_wine
  subdir_done()
endif

waiter = executable(
  'waiter',
  'waiter.c',
  c_args: '-fno-optimize-sibling-calls',
  dependencies: threads,
  override_options: ['b_sanitize=none', 'optimization=1'],
)
script_tests += {
  'findings/waits/planted': {'alone': true, 'depends': waiter},
  'findings/waits/corpus': {},
}

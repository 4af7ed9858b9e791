unit_tests += {'findings/work/rules': {'sources': [story, files('commands.c', 'examine.c')]}}
if uses_wine
  subdir_done()
endif

trouble = executable(
  'trouble',
  'trouble.c',
  c_args: '-fno-optimize-sibling-calls',
  override_options: ['b_sanitize=none', 'optimization=1'],
)
script_tests += {
  'findings/work/planted': {'alone': true, 'depends': trouble},
  'findings/work/files': {},
}

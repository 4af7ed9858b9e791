unit_tests += {'compare/compare': {'sources': story}}
if not uses_wine
  mix = executable(
    'mix',
    'mix.c',
    c_args: '-fno-omit-frame-pointer',
    override_options: ['b_sanitize=none', 'optimization=0'],
  )
  script_tests += {'compare/gate': {'alone': true, 'depends': mix}}
endif
script_tests += {'compare/command': {'depends': odd_trace}}

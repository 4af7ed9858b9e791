rewind_driver = executable(
  'driver',
  'driver.c',
  uses_wine ? [files('../windows/etw/install.c'), etw_double] : [],
  dependencies: app_dep,
  link_args: quick_link_args,
)
if uses_wine
  script_tests += {'rewind/on_etw': {'depends': [rewind_driver, kymo_on_etw]}}
elif with_elf
  unit_tests += {'rewind/stretches': {'sources': files('machine.c'), 'threads': true}}
  script_tests += {
    'rewind/history': {'depends': rewind_driver},
    'rewind/kernel': {'depends': [rewind_driver, kymo_helper], 'alone': true},
  }
  executable('bench', 'bench.c', 'machine.c', dependencies: app_dep, build_by_default: false)
endif

# Suites: `core` also runs under ASan and UBSan, and `threads` under TSan.

fs = import('fs')
python = find_program('/usr/bin/python3', 'python3')
isolated = find_program('support/isolated.sh')

test_env = environment({
  'KYMO_BUILD': meson.project_build_root(),
  'KYMO_SOURCE': meson.project_source_root(),
  'PYTHONPATH': [
    meson.current_source_dir() / 'support',
    meson.current_source_dir() / 'gui',
    meson.current_source_dir() / 'findings',
  ],
  'PYTHONDONTWRITEBYTECODE': '1',
})

support_sources = files('support/event_log.c', 'support/support.c')
if uses_wine
  cmocka = declare_dependency(include_directories: 'support/cmocka')
  support_sources += files('support/cmocka/runner.c', 'support/folder_windows.c')
  system_wrapper = [files('support/wine.sh')]
  program_wrapper = [system_wrapper, 'wine']
else
  support_sources += files('support/folder_linux.c')
  system_wrapper = []
  program_wrapper = []
endif
support_lib = static_library('support', support_sources, dependencies: [cmocka, event_dep])
support_dep = declare_dependency(link_with: support_lib, dependencies: [cmocka, event_dep])

# Each test program links all of Kymo, which lld does in half the time.
quick_link_args = uses_wine ? [] : cc.get_supported_link_arguments('-fuse-ld=lld')

# Each folder adds to these: {'folder/name': {options}} stands for folder/test_name.c or .py.
# A unit test's options are `sources` (more of them) and `threads` (true if it starts any).
# A script's are `suite`, `depends`, `alone` (true if it measures CPU and needs the machine), and
# `is_long`.
# The tests of windows share the machine only with each other.
unit_tests = {}
script_tests = {}

subdir('workloads')
subdir('base')
subdir('ring')
subdir('event')
subdir('table')
subdir('symbols')
subdir('etl')
subdir('counter')
subdir('capture')
subdir('merge')
subdir('recorder')
subdir('trace')
subdir('analysis')
subdir('findings')
subdir('view')
subdir('export')
subdir('compare')
subdir('config')
subdir(uses_wine ? 'windows' : 'collectors')
subdir('live')
subdir('app')
subdir('logs')
subdir('inspect')
subdir('helper')
subdir('remote')
subdir('control')
subdir('rewind')
subdir('runs')
subdir('sets')
subdir('tools')
subdir('unattended')
subdir('e2e')
if with_elf and json_c.found() and expat.found() and minizip.found()
  subdir('fuzz')
endif
if with_gui
  subdir('widgets')
  subdir('gui')
endif
if not uses_wine
  subdir('bench')
  subdir('install')
endif

foreach name, options : unit_tests
  program = executable(
    'test_' + name.underscorify(),
    fs.parent(name) / 'test_' + fs.name(name) + '.c',
    options.get('sources', []),
    dependencies: [support_dep, app_dep],
    link_args: quick_link_args,
    override_options: ['optimization=0'], # they take longer to optimise than to run
  )
  test(
    name,
    isolated,
    args: [program_wrapper, program.full_path()],
    depends: program,
    env: test_env,
    suite: options.get('threads', false) ? ['core', 'threads'] : ['core'],
    timeout: 120,
  )
endforeach

foreach name, options : script_tests
  script = files(fs.parent(name) / 'test_' + fs.name(name) + '.py')
  is_alone = options.get('alone', false)
  is_window = name.startswith('gui/')
  test(
    name,
    isolated,
    args: [system_wrapper, python.full_path(), script],
    depends: [kymo, workloads, options.get('depends', [])],
    env: test_env,
    suite: options.get('suite', ['e2e']) + (is_alone or is_window ? ['alone'] : []),
    is_parallel: not is_alone,
    # The long ones start first. What measures CPU comes last, when the machine is quietest.
    priority: is_alone ? -1 : 1 + options.get('is_long', false).to_int(),
    timeout: 300,
  )
endforeach

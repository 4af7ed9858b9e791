project(
  'kymo',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
is_windows = host_machine.system() == 'windows'

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DKY_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)

if is_windows
  add_project_arguments('-D_WIN32_WINNT=0x0A00', '-DUNICODE', language: 'c')
endif
is_mingw = cc.get_define('__MINGW32__') != ''
if is_mingw
  mingw_math = meson.project_source_root() / 'src/base/mingw_math.h'
  add_project_arguments('-include' + mingw_math, language: 'c')
endif

# The product is held to more warnings than its tests.
strict_args = [
  '-Wconversion',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wredundant-decls',
  '-Wshadow',
  '-Wvla',
]

# It reads other people's files, often as root.
strict_args += ['-fstack-protector-strong']
if get_option('optimization') not in ['0', 'plain'] and get_option('b_sanitize') == 'none'
  strict_args += ['-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=2']
endif
hardened = {}
if is_mingw
  # That links the checked functions. Its linker turns on ASLR and DEP by itself.
  add_project_link_arguments('-fstack-protector-strong', language: 'c')
elif not is_windows
  strict_args += cc.get_supported_arguments('-fstack-clash-protection', '-fcf-protection')
  hardened = {'pie': true, 'link_args': '-Wl,-z,relro,-z,now,-z,noexecstack'}
endif

# For code that zeroes a record or an event millions of times. GCC's usual tuning does that with
# `rep stos`, which is slow to start on every x86. This one does not, and asks nothing of the machine.
per_event_args = cc.get_supported_arguments('-mtune=skylake')

# Includes name their folder: "ring/ring.h", "collectors/collectors.h", "widgets/graph.h".
includes = include_directories('.', 'src')

math = cc.find_library('m', required: false)
threads = dependency('threads')
minizip = dependency('minizip', required: get_option('zip'), include_type: 'system')
json_c = dependency('json-c', required: get_option('set_files'), include_type: 'system')
expat = dependency('expat', required: get_option('set_files'), include_type: 'system')
gtk = dependency('gtk4', version: '>= 4.8', required: get_option('gui'), include_type: 'system')
epoxy = dependency('epoxy', required: get_option('gui'), include_type: 'system')

elf_feature = get_option('elf')
with_elf = not is_windows and elf_feature.allowed()
elf_deps = []
if with_elf
  foreach name : ['libelf', 'libdw', 'liblzma', 'libdeflate']
    elf_deps += dependency(name, required: elf_feature, include_type: 'system')
  endforeach
  elf_deps += cc.find_library('iberty', has_headers: 'libiberty/demangle.h', required: elf_feature)
  foreach library : elf_deps
    with_elf = with_elf and library.found()
  endforeach
endif

# Tests for Windows run under Wine, and bring their own small cmocka.
uses_wine = is_windows and meson.is_cross_build()
if is_windows
  with_tests = uses_wine and get_option('tests').enabled()
else
  cmocka = dependency('cmocka', required: get_option('tests'))
  with_tests = cmocka.found()
endif

with_gui = gtk.found() and epoxy.found()
# Newer versions must neither be needed nor warn of what they have deprecated since.
gtk_args = [
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
]

# Each folder comes after those it may include.
subdir('src/base')
subdir('src/ring')
subdir('src/event')
subdir('src/table')
subdir('src/symbols')
subdir('src/etl')
subdir('src/counter')
subdir('src/capture')
subdir('src/merge')
subdir('collectors')
subdir('src/live')
subdir('src/recorder')
subdir('src/trace')
subdir('src/analysis')
subdir('src/view')
subdir('src/export')
subdir('src/config')
subdir('src/app')
subdir('src/cli')

resources = {}
if is_windows
  subdir('data/windows')
endif

kymo = executable(
  'kymo',
  cli_sources,
  resources.get('kymo', []),
  c_args: strict_args,
  dependencies: app_dep,
  install: true,
  kwargs: hardened,
)

subdir('src/helper')
kymo_helper = executable(
  'kymo-helper',
  helper_sources,
  resources.get('kymo-helper', []),
  c_args: strict_args,
  dependencies: helper_deps,
  install: true,
  kwargs: hardened,
)
if not is_windows
  subdir('data')
endif

if with_gui
  subdir('widgets')
  subdir('ui')
  subdir('data/po')
  kymo_gui = executable(
    'kymo-gui',
    gui_sources,
    resources.get('kymo-gui', []),
    c_args: strict_args + ['-DKY_LOCALE_DIR="@0@"'.format(locale_dir)],
    dependencies: ui_dep,
    win_subsystem: 'windows',
    install: true,
    kwargs: hardened,
  )
endif

if with_tests
  subdir('tests')
endif

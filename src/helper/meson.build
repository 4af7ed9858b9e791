helper_request_source = files('request.c')
helper_sources = helper_request_source
helper_deps = [collectors_dep]
if is_windows
  helper_sources += files('channel_windows.c', 'main_windows.c')
else
  helper_sources += files(
    'capabilities_linux.c',
    'channel_linux.c',
    'code_linux.c',
    'heap_absent_linux.c',
    'main_linux.c',
  )
  helper_deps += dependency('libcap', version: '>= 2.30', include_type: 'system')
endif

event_lib = static_library(
  'event',
  'event.c',
  'kernel_decode.c',
  'kernel_encode.c',
  'kymo_codec.c',
  'record.c',
  c_args: strict_args,
  dependencies: base_dep,
)
event_dep = declare_dependency(link_with: event_lib, dependencies: base_dep)

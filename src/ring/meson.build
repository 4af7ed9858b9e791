ring_lib = static_library(
  'ring',
  'ring.c',
  c_args: strict_args,
  dependencies: base_dep,
)
ring_dep = declare_dependency(link_with: ring_lib, dependencies: base_dep)

symbols_sources = files('module_id.c', 'pe.c', 'pe_version.c', 'search.c')
symbols_deps = [base_dep]
symbols_args = []

# Mapped files and unwinding.
if is_windows
  symbols_sources += files('mapped_files_windows.c')
else
  symbols_sources += files('elf_identity.c', 'elf_layout.c', 'mapped_files_linux.c')
  symbols_sources += files(
    'unwind.c',
    'unwind_entry.c',
    'unwind_expression.c',
    'unwind_module.c',
    'unwind_space.c',
    'unwind_table.c',
  )
endif

# ELF, the kernel and JIT maps.
if with_elf
  symbols_deps += elf_deps
  symbols_sources += files(
    'address_ranges.c',
    'cache_file.c',
    'debuginfod.c',
    'demangle.c',
    'dwarf_lines.c',
    'dwarf_names.c',
    'dwarf_scopes.c',
    'elf_file.c',
    'elf_finder.c',
    'elf_functions.c',
    'elf_places.c',
    'elf_segments.c',
    'elf_source.c',
    'elf_stubs.c',
    'elf_symbols.c',
    'elf_unpack.c',
    'function_table.c',
    'jit_map.c',
    'jit_map_place.c',
    'kernel_symbols.c',
    'name_list.c',
  )
else
  symbols_sources += files('elf_absent.c')
endif

# PDBs, exports and symbol stores.
symbols_sources += files(
  'pdb.c',
  'pdb_layout.c',
  'pdb_lines.c',
  'pdb_msf.c',
  'pdb_names.c',
  'pe_exports.c',
  'pe_finder.c',
  'pe_spans.c',
  'store.c',
  'store_files.c',
  'store_path.c',
  'store_server.c',
  is_windows ? 'store_system_windows.c' : 'store_system_linux.c',
  'undecorate.c',
  'undecorate_types.c',
)
symbols_args += with_elf ? ['-DKY_HAVE_DEMANGLER'] : []
curl = dependency('libcurl', required: get_option('http'), include_type: 'system')
mspack = dependency('libmspack', required: get_option('cab'), include_type: 'system')
symbols_sources += files(
  curl.found() ? 'http.c' : 'http_absent.c',
  mspack.found() ? 'store_cab.c' : 'store_cab_absent.c',
  minizip.found() ? 'store_zip.c' : 'store_zip_absent.c',
)
symbols_deps += [mspack, curl.partial_dependency(compile_args: true, includes: true)]
if curl.found() and not is_windows
  symbols_deps += cc.find_library('dl', required: false)
endif

symbols_lib = static_library(
  'symbols',
  symbols_sources,
  c_args: strict_args + symbols_args,
  dependencies: symbols_deps,
)
symbols_dep = declare_dependency(link_with: symbols_lib, dependencies: symbols_deps)

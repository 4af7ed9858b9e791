# One program has every target. libFuzzer drives it in `./dev fuzz`, and else seeded.c does.
fuzz = executable(
  'fuzz',
  files(
    'fuzz.c',
    'libfuzzer.c',
    'records.c',
    'story.c',
    'viewing.c',
    # The targets.
    'config.c',
    'counter.c',
    'etl.c',
    'event.c',
    'merge.c',
    'messages.c',
    'perf.c',
    'procfs.c',
    'query.c',
    'stream.c',
    'symbols.c',
    'tools.c',
    'trace.c',
    'unwind.c',
    'values.c',
    '../etl/etl_bytes.c',
    '../tools/outcome.c',
  ),
  get_option('libfuzzer') ? [] : 'seeded.c',
  pe_file,
  story,
  objects: [
    kymo.extract_objects(flag_parser_sources, tool_request_sources),
    kymo_helper.extract_objects(helper_request_source),
  ],
  dependencies: [support_dep, app_dep],
  link_args: [
    quick_link_args,
    '-Wl,--wrap=ky_jit_map_place_open',
    get_option('libfuzzer') ? '-fsanitize=fuzzer' : [],
  ],
  override_options: get_option('libfuzzer') ? [] : ['optimization=0'],
)

script_tests += {'fuzz/seeded': {'depends': fuzz, 'suite': ['core']}}
script_tests += {'fuzz/limits': {}}

unit_tests += {
  'tools/lines': {'sources': [files('outcome.c'), flag_parser_sources, tool_request_sources]},
}
if uses_wine
  script_tests += {'tools/windows': {'depends': kymo_on_etw}}
else
  script_tests += {'tools/actions': {}, 'tools/recording': {}}
endif

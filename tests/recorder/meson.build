unit_tests += {'recorder/trace_file': {}}

if json_c.found()
  unit_tests += {'config/set_file': {}}
endif

unit_tests += {'event/event': {}}

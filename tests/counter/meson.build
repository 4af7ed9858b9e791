unit_tests += {'counter/path': {}, 'counter/values': {}}

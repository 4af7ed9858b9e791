unit_tests += {'ring/ring': {'threads': true}}

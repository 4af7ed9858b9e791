unit_tests += {'capture/capture': {'threads': true}, 'capture/sorter': {}}

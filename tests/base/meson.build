unit_tests += {'base/map': {}, 'base/number': {}, 'base/text': {}}

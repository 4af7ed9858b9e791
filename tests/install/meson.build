script_tests += {'install/completions': {}}
script_tests += {'install/files': {'depends': [kymo_helper, manual, with_gui ? kymo_gui : []]}}

script_tests += {'gui/window': {'suite': ['gui'], 'alone': true, 'depends': kymo_gui}}

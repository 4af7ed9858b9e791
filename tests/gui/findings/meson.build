script_tests += {
  'gui/findings/comparison': {'suite': ['gui'], 'depends': kymo_gui},
  'gui/findings/panel': {'suite': ['gui'], 'depends': [kymo_gui, pieces]},
}

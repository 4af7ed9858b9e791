unit_tests += {
  'table/pivot': {'threads': true},
  'table/query': {},
}

unit_tests += {
  'analysis/tables': {'sources': story},
}

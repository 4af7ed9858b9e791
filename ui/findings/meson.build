part_resources += import('gnome').compile_resources(
  'findings-resources',
  'resources.gresource.xml',
  c_name: 'ky_findings',
)
part_sources += files('finding_row.c', 'findings_view.c')

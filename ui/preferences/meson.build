part_resources += import('gnome').compile_resources(
  'preferences-resources',
  'resources.gresource.xml',
  c_name: 'ky_preferences',
)
part_sources += files('dialog.c', 'store.c', 'style.c')

config_sources = files(
  'counter_layout.c',
  'set_field.c',
  'settings.c',
  'text_file.c',
  'view_paths.c',
  'window_layouts.c',
  is_windows ? 'lock_windows.c' : 'lock_linux.c',
)
with_config_files = json_c.found() and expat.found()
if with_config_files
  config_sources += files(
    'counter_layout_file.c',
    'json_fields.c',
    'json_file.c',
    'json_lines.c',
    'kept_file.c',
    'panel_json.c',
    'perfmon_collectors.c',
    'perfmon_names.c',
    'perfmon_read.c',
    'perfmon_schedule.c',
    'perfmon_write.c',
    'set_file.c',
    'set_file_write.c',
    'set_xml.c',
    'settings_file.c',
    'user_presets.c',
    'view_file.c',
    'window_layouts_file.c',
    'wpa_columns.c',
    'wpa_filter.c',
    'wpa_preset.c',
    'wpa_profile.c',
    'wprp_profile.c',
    'wprp_set.c',
    'xml.c',
  )
else
  config_sources += files('files_absent.c')
endif

config_deps = [counter_dep, recorder_dep, analysis_dep, view_dep, json_c, expat]
config_lib = static_library('config', config_sources, c_args: strict_args, dependencies: config_deps)
config_dep = declare_dependency(link_with: config_lib, dependencies: config_deps)

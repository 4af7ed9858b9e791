ui_resources = import('gnome').compile_resources(
  'resources',
  'resources.gresource.xml',
  source_dir: ['.', '../data'],
  c_name: 'ky_ui',
)

# Each folder adds its own.
part_sources = []
part_resources = []
subdir('analyzer')
subdir('counters')
subdir('details')
subdir('findings')
subdir('preferences')
subdir('processes')
subdir('remote')
subdir('rewind')
subdir('rights')
subdir('sets')
subdir('shortcuts')

ui_lib = static_library(
  'ui',
  files(
    'application.c',
    'banner.c',
    'chooser.c',
    'confirm.c',
    'console.c',
    'dashboard.c',
    'export_window.c',
    'failure_dialog.c',
    'file_drop.c',
    'filter.c',
    'flame_feed.c',
    'folders.c',
    'job.c',
    'label.c',
    'layout.c',
    'live_window.c',
    'menu_focus.c',
    'menus.c',
    'open_with.c',
    'overview_lower.c',
    'overview_page.c',
    'profile_check.c',
    'recent_traces.c',
    'record_button.c',
    'record_job.c',
    'rename_button.c',
    'row_list.c',
    'symbol_path_list.c',
    'symbol_paths_dialog.c',
    'system_window.c',
    'text_list.c',
    'thread_model.c',
    'toast.c',
    'trace_shelf.c',
    'traces_page.c',
  ),
  part_sources,
  is_windows ? 'desktop_windows.c' : 'desktop_linux.c',
  c_args: strict_args,
  c_pch: '../widgets/pch/toolkit.h',
  dependencies: [app_dep, widgets_dep],
)

# The resources register themselves, so they are linked whole and without the strict warnings.
ui_dep = declare_dependency(
  link_with: ui_lib,
  link_whole: static_library('ui-resources', ui_resources, part_resources, dependencies: gtk),
  dependencies: [app_dep, widgets_dep],
)
gui_sources = files('main.c')

shaders = import('gnome').compile_resources(
  'shaders',
  '../data/shaders/shaders.gresource.xml',
  source_dir: '../data/shaders',
  c_name: 'ky_shaders',
)

# Generated code is not held to the strict warnings.
shaders_lib = static_library('kymo-shaders', shaders, dependencies: gtk)

widget_sources = files(
  'axis.c',
  'core_grid.c',
  'core_grid_input.c',
  'curve.c',
  'distribution.c',
  'geometry.c',
  'geometry_gl.c',
  'geometry_software.c',
  'graph.c',
  'graph_distribution.c',
  'graph_feed.c',
  'graph_frame.c',
  'graph_input.c',
  'graph_legend.c',
  'graph_plot.c',
  'graph_source.c',
  'input.c',
  'measure.c',
  'paint.c',
  'palette.c',
  'renderer.c',
  'report_view.c',
  'shaped_texts.c',
  'table_model.c',
  'table_view.c',
  'table_view_columns.c',
  'table_view_draw.c',
  'table_view_input.c',
  'table_view_rows.c',
  'table_view_tree.c',
  'time_selector.c',
  'time_view.c',
)
subdir('chart')
subdir('pivot')

# At -O2 GCC takes no loop of unknown length several strips at a time. Nothing here reads errno or
# the floating-point flags.
vector_args = cc.get_supported_arguments(
  '-ftree-vectorize',
  '-fno-math-errno',
  '-fno-trapping-math',
)

widgets_lib = static_library(
  'kymo-widgets',
  widget_sources,
  shaders[1],
  c_args: strict_args + gtk_args + vector_args,
  c_pch: 'pch/toolkit.h',
  include_directories: includes,
  link_with: shaders_lib,
  dependencies: [gtk, epoxy, math],
)

widgets_dep = declare_dependency(
  link_with: widgets_lib,
  compile_args: gtk_args,
  include_directories: includes,
  dependencies: [gtk, epoxy, math],
)

# What `meson install` puts beside the programs, on Linux.

datadir = get_option('datadir')

subdir('completions')
subdir('manual')
subdir('polkit')
if with_gui
  subdir('desktop')
  install_data('icons/org.kymo.Kymo.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
endif

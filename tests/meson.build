if with_gui
  subdir('widgets')
endif

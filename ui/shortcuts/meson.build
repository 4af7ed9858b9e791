part_sources += files('table.c', 'window.c')

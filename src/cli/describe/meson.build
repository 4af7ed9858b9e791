cli_sources += files('complete.c', 'manual.c', 'values.c')

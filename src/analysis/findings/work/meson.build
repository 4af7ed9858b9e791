analysis_sources += files('rules.c')

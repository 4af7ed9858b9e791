analysis_sources += files('chain.c', 'rules.c', 'scene.c', 'stacks.c', 'stall.c', 'stall_text.c', 'verdict.c')

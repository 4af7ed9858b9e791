analysis_sources += files('cpu_spike.c', 'culprit.c', 'demand.c', 'hot_code.c', 'kin.c', 'load.c',
                          'rises.c', 'rules.c', 'spikes.c')

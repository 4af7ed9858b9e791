recorder_dep = declare_dependency()

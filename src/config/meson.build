config_dep = declare_dependency()

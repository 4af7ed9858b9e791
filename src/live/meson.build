live_dep = declare_dependency()

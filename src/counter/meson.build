counter_dep = declare_dependency()

trace_dep = declare_dependency()

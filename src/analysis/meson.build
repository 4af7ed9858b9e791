analysis_dep = declare_dependency()

table_dep = declare_dependency()

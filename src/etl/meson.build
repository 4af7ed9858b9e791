etl_dep = declare_dependency()

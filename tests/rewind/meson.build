if not uses_wine
  rewind_driver = executable('driver', 'driver.c', dependencies: app_dep, link_args: quick_link_args)
endif

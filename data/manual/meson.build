# The commands come from the program itself, which a cross build may be unable to run.
manual = []
if not meson.can_run_host_binaries()
  subdir_done()
endif

manual_commands = custom_target(output: 'commands.roff', command: [kymo, '--manual'], capture: true)
manual = custom_target(
  input: ['kymo.1.in', manual_commands],
  output: 'kymo.1',
  command: [
    'sed',
    '--expression=s/{version}/' + meson.project_version() + '/',
    '--expression=/^{commands}$/r @INPUT1@',
    '--expression=/^{commands}$/d',
    '@INPUT0@',
  ],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)

foreach program : ['kymo-helper'] + (with_gui ? ['kymo-gui'] : [])
  install_data('alias.1', rename: program + '.1', install_dir: get_option('mandir') / 'man1')
endforeach

configure_file(
  input: 'org.kymo.Kymo.policy.in',
  output: 'org.kymo.Kymo.policy',
  configuration: {'helper': get_option('prefix') / get_option('bindir') / 'kymo-helper'},
  install_dir: datadir / 'polkit-1/actions',
)

install_data('org.kymo.Kymo.desktop', install_dir: datadir / 'applications')
install_data('org.kymo.Kymo.metainfo.xml', install_dir: datadir / 'metainfo')
install_data('mime.xml', rename: 'org.kymo.Kymo.xml', install_dir: datadir / 'mime/packages')
meson.add_install_script('refresh.sh', get_option('prefix') / datadir)

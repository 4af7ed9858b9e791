install_data('kymo.bash', rename: 'kymo', install_dir: datadir / 'bash-completion/completions')
install_data('kymo.fish', install_dir: datadir / 'fish/vendor_completions.d')
install_data('kymo.zsh', rename: '_kymo', install_dir: datadir / 'zsh/site-functions')

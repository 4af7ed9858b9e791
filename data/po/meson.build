# A build for Windows is moved about whole, so there the folder counts from the program.
locale_dir = get_option('localedir')
if not is_windows
  locale_dir = get_option('prefix') / locale_dir
endif

xgettext_args = [
  '--from-code=UTF-8',
  '--add-comments=TRANSLATORS',
  '--keyword=_',
  '--keyword=N_',
  '--keyword=KY_PLURAL:1,2',
  '--flag=_:1:pass-c-format',
  '--flag=KY_PLURAL:1:c-format',
  '--flag=KY_PLURAL:2:c-format',
]

label_lister = executable('list-core-labels', 'core_labels.c', c_args: strict_args, dependencies: app_dep)
core_labels = []
if not meson.is_cross_build()
  core_labels = custom_target(
    command: label_lister,
    output: 'core-labels.h',
    capture: true,
    build_by_default: true,
  )
  xgettext_args += core_labels.full_path()
endif

import('i18n').gettext('kymo', args: xgettext_args)

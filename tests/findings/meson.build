subdir('cpu')
subdir('waits')
subdir('work')
if uses_wine
  subdir_done()
endif

flawed = []
foreach name, options : {
  'stripped': {'link': ['-s']},
  'ruleless': {'c': ['-g0', '-fomit-frame-pointer', '-fno-asynchronous-unwind-tables']},
}
  flawed += executable(
    name,
    'duty.c',
    c_args: options.get('c', []),
    link_args: options.get('link', []),
    override_options: ['b_sanitize=none', 'optimization=1'],
  )
endforeach
script_tests += {
  'findings/capture': {'alone': true, 'depends': flawed},
  'findings/command': {'depends': flawed},
}

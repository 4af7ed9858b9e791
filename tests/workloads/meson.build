workloads = []
foreach name : ['crowd', 'spin']
  workloads += executable(
    name,
    name + '.c',
    c_args: '-fno-omit-frame-pointer',
    dependencies: threads,
    override_options: ['b_sanitize=none'],
  )
endforeach

subdir('cpu')
subdir('waits')
subdir('work')

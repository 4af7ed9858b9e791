#!/bin/sh
# Runs a command in its own PID namespace, so that Kymo sees only the test's processes and none of
# them outlives it. An ordinary user needs a user namespace for that.
set -eu

[ "$(id -u)" = 0 ] && as_user= || as_user=--map-current-user
if unshare ${as_user:+"$as_user"} --pid --fork --mount-proc true 2>/dev/null; then
    exec unshare ${as_user:+"$as_user"} --pid --fork --mount-proc --kill-child "$@"
fi
echo "cannot create a PID namespace here" >&2
[ -z "${CI:-}" ] || exit 1
exit 77

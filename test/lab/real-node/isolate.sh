#!/bin/sh
# Usage: isolate.sh COMMAND...
# Runs COMMAND as process 1 and root of new namespaces, and as a user with no privilege on the machine. It must be
# started by root, who alone may map 65536 ids. Killing this process kills everything inside.
set -eu
id=200000

(
  # The map of a new namespace is empty.
  while grep -qs . /proc/$$/uid_map; do sleep 0.05; done
  for map in uid_map gid_map; do echo "0 $id 65536" >/proc/$$/$map || kill $$; done
) &

cd /
exec setpriv --reuid $id --regid $id --clear-groups unshare --user sh -c '
  until grep -q . /proc/self/gid_map; do sleep 0.05; done
  exec setpriv --reuid 0 --regid 0 --clear-groups unshare --mount --pid --uts --ipc --fork --kill-child --mount-proc "$@"
' sh "$@"

#!/bin/sh
# Usage: boot.sh FOLDER NAME. Process 1 of the node, started through isolate.sh.
set -eu
if [ $$ != 1 ] || grep -q '^ *0  *0 ' /proc/self/uid_map; then
  echo "A kubelet rewrites kernel settings and cgroups, so it must not run as the machine's root." >&2
  exit 2
fi

cat /proc/sys/kernel/random/uuid >"$1/boot_id"
mount --bind "$1/boot_id" /proc/sys/kernel/random/boot_id
mount -t tmpfs tmpfs /run
mount --bind "$1/var/lib" /var/lib
mount --bind "$1/var/log" /var/log
# Where the GPU Operator's driver container puts it.
mkdir -p /run/nvidia/driver
mount --bind /var/lib/lab/driver /run/nvidia/driver
# For volumes with mountPropagation. These mounts were cut off from the machine's when the namespace was made.
mount --make-rshared /
busybox hostname "$2"

# Like a service manager, this starts containerd again when it is stopped.
while :; do
  containerd --config /var/lib/lab/containerd.toml >>/var/log/containerd.log 2>&1 &
  echo $! >/run/containerd.pid
  wait $! || sleep 1
done &
until [ -S /run/containerd/containerd.sock ]; do sleep 0.1; done
ctr --namespace k8s.io images import --snapshotter native /var/lib/lab/images.tar

# It refuses a loopback --node-ip, but with an external cloud provider it keeps the address that its Node has.
kubelet --config /var/lib/lab/kubelet.json --kubeconfig /var/lib/lab/kubeconfig --cloud-provider external

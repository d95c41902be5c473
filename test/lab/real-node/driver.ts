import { SMI, UUIDS } from '../../support/gpu-output';
import { script } from './files';

/** A container has the driver if it has this file. */
export const NVML = '/usr/lib/libnvidia-ml.so.1';
/** Holds the UUID of a GPU that fails under load, if one does. */
export const BROKEN_GPU = '/usr/lib/broken-gpu';

/** The stand-in driver, all under /usr. Like the real one, it shows a container only its own GPUs, numbered afresh. */
export const DRIVER = {
  [NVML]: '',
  [BROKEN_GPU]: '',
  '/usr/bin/nvidia-smi': script(`[ "$1" = -q ] && exec echo '${SMI}'
[ "$NVIDIA_VISIBLE_DEVICES" = all ] && NVIDIA_VISIBLE_DEVICES=${UUIDS.join()}
echo "$NVIDIA_VISIBLE_DEVICES" | tr , '\\n' | sort | awk '{ print "GPU " NR - 1 ": NVIDIA A10 (UUID: " $0 ")" }'`),
};

/** The program of the `nvidia` handler: runc, after it has copied the driver into a container that asks for GPUs. */
export const NVIDIA_RUNTIME = script(`for argument; do
  if [ "$previous" = --bundle ] && grep -Eq '"NVIDIA_VISIBLE_DEVICES=(all|GPU-)' "$argument/config.json"; then
    cp -a /run/nvidia/driver/usr "$argument/rootfs"
  fi
  previous=$argument
done
exec runc "$@"`);

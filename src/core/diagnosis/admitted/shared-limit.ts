import { t } from '@vscode/l10n';
import { gpuRequests, NVIDIA_GPU } from '../../cluster/gpu';
import { containerRequests } from '../../cluster/requests';
import type { Finding } from '../../report/report';
import { nodeNameOf } from '../check';
import { withLimit } from '../fixes/container';
import { mapContainers } from '../fixes/resize';
import { specFix } from '../fixes/spec-fix';
import type { PodCase } from '../inquiry';
import type { Refusal } from './refusal';

export function sharedGpuLimit(subject: PodCase, { evidence }: Refusal): Finding[] {
  const [resource = NVIDIA_GPU] = gpuRequests(subject.pod.spec).keys();
  const askForOne = specFix(subject, t('Ask for one {0}', resource), (spec) =>
    mapContainers(spec, (it) => ((containerRequests(it).get(resource) ?? 0) > 1 ? withLimit(it, resource, '1') : it)),
  );
  return [
    {
      code: 'admission/shared-gpu-limit',
      severity: 'error',
      confidence: 'certain',
      title: t(
        'The GPUs of {0} are shared, and its device plugin gives a container only one share.',
        nodeNameOf(subject),
      ),
      explanation: t(
        'More shares would not mean more GPUs. A program that needs several must run on a node without sharing.',
      ),
      evidence,
      fixes: [askForOne],
    },
  ];
}

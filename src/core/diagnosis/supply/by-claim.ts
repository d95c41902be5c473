import { t } from '@vscode/l10n';
import type { Node } from '../../cluster/objects/node';
import { nodeRef } from '../../cluster/ref';
import { isGpuClass, publishedGpus } from '../../devices/gpus';
import type { Inventory } from '../../devices/inventory';
import { expressionsOf, matches } from '../../devices/selectors';
import type { Finding } from '../../report/report';
import { advice, harmless, inspect } from '../../report/steps';
import { toYaml } from '../../report/yaml';
import { fieldEvidence } from '../evidence';

/** The pod asks for a device plugin's resource on a node whose GPUs come only by claim. */
export function offeredByClaim(node: Node, resource: string, count: number, inventory: Inventory): Finding | undefined {
  const [device] = publishedGpus(node)?.devices ?? [];
  if (!device) return undefined;
  const deviceClassName =
    inventory.classes.items.find(
      ({ metadata, spec }) => isGpuClass(metadata.name, inventory) && matches(device, expressionsOf(spec)) === true,
    )?.metadata.name ?? device.driver;
  const template = {
    apiVersion: 'resource.k8s.io/v1',
    kind: 'ResourceClaimTemplate',
    metadata: { name: 'gpu' },
    spec: { spec: { devices: { requests: [{ name: 'gpu', exactly: { deviceClassName, count } }] } } },
  };
  const use = {
    resourceClaims: [{ name: 'gpu', resourceClaimTemplateName: 'gpu' }],
    containers: [{ resources: { claims: [{ name: 'gpu' }] } }],
  };
  return {
    code: 'gpu/wrong-resource-name',
    severity: 'error',
    confidence: 'certain',
    title: t(
      'The pod asks for {0}, but {1} offers its GPUs only through resource claims.',
      resource,
      node.metadata.name,
    ),
    explanation: t('The DRA driver {0} publishes them, and no device plugin does.', device.driver),
    evidence: [
      fieldEvidence(nodeRef(node), 'status.allocatable', t('No {0}', resource)),
      fieldEvidence({ kind: 'ResourceSlice', name: device.slice }, 'spec.driver', device.driver),
    ],
    fixes: [
      harmless(
        t('Claim the GPUs from class {0}', deviceClassName),
        advice(
          t("Create this template in the pod's namespace. This form needs Kubernetes 1.34 or later."),
          toYaml(template),
        ),
        advice(t('In the pod spec, replace the limit {0} with the claim.', resource), toYaml(use)),
      ),
      harmless(
        t('Have the class serve {0}', resource),
        advice(
          t('Where the feature DRAExtendedResource is on, an administrator can add this to the class.'),
          toYaml({ spec: { extendedResourceName: resource } }),
        ),
        inspect(undefined, 'get', 'deviceclasses'),
      ),
    ],
  };
}

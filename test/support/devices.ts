const apiVersion = 'resource.k8s.io/v1';
export const DRIVER = 'gpu.nvidia.com';

const selectorsOf = (expressions) => expressions.map((expression) => ({ cel: { expression } }));

export function deviceClass(name = DRIVER, spec = {}) {
  const selectors = selectorsOf([`device.driver == '${name}'`]);
  return { apiVersion, kind: 'DeviceClass', metadata: { name }, spec: { selectors, ...spec } };
}

/** A node's devices, named `gpu-0` and so on. A number stands for that many A100s. */
export function slice(nodeName, devices, { driver = DRIVER, generation = 1, ...spec } = {}) {
  const given = typeof devices === 'number' ? Array(devices).fill({}) : devices;
  return {
    apiVersion,
    kind: 'ResourceSlice',
    metadata: { name: `${nodeName}-${driver}-${generation}` },
    spec: {
      driver,
      nodeName,
      pool: { name: nodeName, generation, resourceSliceCount: 1 },
      devices: given.map(({ attributes, ...device }, index) => ({
        name: `gpu-${index}`,
        attributes: { productName: { string: 'NVIDIA A100' }, ...attributes },
        capacity: { memory: { value: '40Gi' } },
        ...device,
      })),
      ...spec,
    },
  };
}

/** The fields of a request or of one of its alternatives. `where` holds CEL expressions. */
export function ask({ where = [], ...fields } = {}) {
  return { deviceClassName: DRIVER, selectors: selectorsOf(where), ...fields };
}

export const request = (fields, name = 'gpu') => ({ name, exactly: ask(fields) });

export function claim(name, requests = [request()], { namespace = 'default', constraints, status } = {}) {
  const spec = { devices: { requests, constraints } };
  return { apiVersion, kind: 'ResourceClaim', metadata: { name, namespace }, spec, ...(status && { status }) };
}

export function template(name, requests, options) {
  const { metadata, spec } = claim(name, requests, options);
  return { apiVersion, kind: 'ResourceClaimTemplate', metadata, spec: { spec } };
}

/** The status of a claim that holds these devices of a node, for a pod if one is named. */
export function allocated(nodeName, indexes, user, result = {}) {
  const results = indexes.map((at) => ({
    request: 'gpu',
    driver: DRIVER,
    pool: nodeName,
    device: `gpu-${at}`,
    ...result,
  }));
  const matchFields = [{ key: 'metadata.name', operator: 'In', values: [nodeName] }];
  return {
    allocation: { devices: { results }, nodeSelector: { nodeSelectorTerms: [{ matchFields }] } },
    ...(user && { reservedFor: [{ resource: 'pods', name: user, uid: `uid-${user}` }] }),
  };
}

/** Pod options. */
export const claiming = (...names) => ({
  resourceClaims: names.map((name, at) => ({ name: `c${at}`, resourceClaimName: name })),
});
export const fromTemplate = (name) => ({ resourceClaims: [{ name: 'c0', resourceClaimTemplateName: name }] });

import { allocated, ask, claim, deviceClass, DRIVER, slice } from '../../support/devices';
import { NAMESPACES, NODES, ZONE, ZONES } from './cluster';

const LINK = 'link.example.com';
const OF_GPU = `device.attributes['${DRIVER}']`;
export const DEVICE_CLAIMS = Array.from({ length: 12 }, (_, index) => `devices-${index}`);

const SELECTORS = [
  `${OF_GPU}.productName == 'A100'`,
  `${OF_GPU}.productName.lowerAscii().matches('^h.*0$')`,
  `${OF_GPU}.numa in [0, 2]`,
  `has(${OF_GPU}.fast) && ${OF_GPU}.fast`,
  `!has(device.attributes['other.example.com'].numa)`,
  `${OF_GPU}.?fast.orValue(true)`,
  `cel.bind(gpu, ${OF_GPU}, gpu.numa > 0 || gpu.productName != 'A100')`,
  `${OF_GPU}.driverVersion.isGreaterThan(semver('550.9.0'))`,
  `${OF_GPU}.driverVersion.compareTo(semver('570.0.0')) < 0`,
  `device.capacity['${DRIVER}'].memory.compareTo(quantity('40Gi')) >= 0`,
  `device.capacity['${DRIVER}'].memory == quantity('40960Mi')`,
];

function randomGpu({ pick, maybe, between, chance }) {
  return {
    attributes: {
      productName: { string: pick('A100', 'H100') },
      numa: { int: between(0, 2) },
      fast: maybe(0.6, () => ({ bool: chance(0.6) })),
      driverVersion: { version: pick('550.9.0', '550.54.1', '570.0.0-rc.1', '570.0.0') },
      'example.com/root': maybe(0.85, () => ({ string: pick('a', 'b') })),
    },
    capacity: { memory: { value: pick('24G', '40Gi', '80Gi') } },
  };
}

function randomClaim(dice, name, namespace) {
  const { pick, maybe, some, chance } = dice;
  // The scheduler gives up on the whole pod where a constraint rules out one of "all" devices.
  const constrained = chance(0.35);
  const fields = (fallback = false) => {
    if (chance(0.15)) return { deviceClassName: chance(0.1) ? 'absent' : LINK };
    const amount = !constrained && chance(0.2) ? { allocationMode: 'All' } : { count: pick(1, 1, 2, 3) };
    return {
      where: some(0, pick(0, 1, 2), () => pick(...SELECTORS)),
      ...(fallback && amount.allocationMode ? {} : amount),
    };
  };
  const requests = some(1, pick(1, 2, 3), (at) =>
    chance(0.25)
      ? { name: `r${at}`, firstAvailable: some(1, 3, (sub) => ({ name: `s${sub}`, ...ask(fields(sub > 0)) })) }
      : { name: `r${at}`, exactly: ask({ ...fields(), adminAccess: maybe(0.15, () => true) }) },
  );
  const constraint = () => ({
    matchAttribute: pick(`${DRIVER}/numa`, 'example.com/root'),
    requests: maybe(0.4, () => [requests[0].firstAvailable ? 'r0/s0' : 'r0']),
  });
  return claim(name, requests, { namespace, constraints: constrained ? [constraint()] : undefined });
}

/** Classes, slices with an outdated generation here and there, and claims, some of which hold devices. */
export function randomDevices(dice) {
  const { pick, some, chance } = dice;
  const hosts = NODES.filter(() => chance(0.85));
  const zone = { nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: 'In', values: [pick(...ZONES)] }] }] };
  const links = slice('fabric', 2, { driver: LINK });
  // The scheduler would take the devices from a claim that is reserved for no pod.
  const holding = (name, namespace, host, result) =>
    claim(name, [{ name: 'gpu', exactly: ask(result) }], {
      namespace,
      status: allocated(host, pick([0], [1], [0, 1]), 'user', result),
    });
  return [
    deviceClass(),
    deviceClass(LINK),
    { ...links, spec: { ...links.spec, nodeName: undefined, ...pick({ allNodes: true }, { nodeSelector: zone }) } },
    ...hosts.flatMap((host) => [
      slice(
        host,
        some(2, 6, () => randomGpu(dice)),
        { generation: 2 },
      ),
      ...(chance(0.2)
        ? [
            slice(
              host,
              some(8, 8, () => randomGpu(dice)),
            ),
          ]
        : []),
    ]),
    ...hosts
      .filter(() => chance(0.4))
      .map((host, at) => holding(`held-${at}`, pick(...NAMESPACES), host, chance(0.2) ? { adminAccess: true } : {})),
    ...NAMESPACES.flatMap((namespace) =>
      DEVICE_CLAIMS.map((name) =>
        chance(0.08) ? holding(name, namespace, pick(...hosts)) : randomClaim(dice, name, namespace),
      ),
    ),
  ];
}

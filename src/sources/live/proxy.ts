import { BlockList, isIP } from 'node:net';

function variable(name: string): string | undefined {
  return [process.env[name], process.env[name.toLowerCase()]].find(Boolean);
}

export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

export function isLoopback(server: URL): boolean {
  return /^(localhost|127(\.\d+){3}|::1)$/.test(hostOf(server));
}

function inRange(host: string, range: string): boolean {
  const [address = '', bits] = range.split('/');
  if (!isIP(host) || isIP(host) !== isIP(address) || !(Number(bits) <= (isIP(host) === 4 ? 32 : 128))) return false;
  const family = isIP(host) === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(address, Number(bits), family);
  return list.check(host, family);
}

function isExempt(server: URL, rule: string): boolean {
  const host = hostOf(server);
  if (rule === '*' || rule === host) return true;
  if (/\/\d+$/.test(rule)) return inRange(host, rule);
  const [, name = '', port] = /^\*?(.*?)(?::(\d+))?$/.exec(rule) ?? [];
  if (port && port !== (server.port || (server.protocol === 'https:' ? '443' : '80'))) return false;
  return name === server.hostname || host.endsWith(name.startsWith('.') ? name : `.${name}`);
}

/** Whether kubectl would go straight to the server, whatever proxy the environment names. */
export function bypassesProxy(server: URL): boolean {
  const rules = (variable('NO_PROXY') ?? '').toLowerCase().split(/[\s,]+/);
  return isLoopback(server) || rules.some((rule) => rule && isExempt(server, rule));
}

/** The proxy that kubectl would take from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
export function proxyFromEnvironment(server: URL): string | undefined {
  const proxy = variable(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  if (!proxy || bypassesProxy(server)) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

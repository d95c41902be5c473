import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream';

/** A client certificate for the user `holder`. It signs itself, so it is also the authority that the server trusts. */
export function makeCertificate(folder) {
  const [cert, key] = ['holder.crt', 'holder.key'].map((name) => path.join(folder, name));
  const args = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=holder/O=holders'.split(' ');
  execFileSync('openssl', [...args, '-out', cert, '-keyout', key], { stdio: 'ignore' });
  return { file: cert, cert: fs.readFileSync(cert, 'utf8'), key: fs.readFileSync(key, 'utf8') };
}

async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => [server.close(), sockets.forEach((socket) => socket.destroy())];
  return { host: `127.0.0.1:${server.address().port}`, stop };
}

const passOn = (socket, lab) =>
  pipeline(socket, net.connect(Number(new URL(lab.server).port), '127.0.0.1'), socket, () => {});

/** The lab's address in a form that is not taken for loopback, so that proxy settings apply to it. */
export const asRemote = (address) => address.replace('127.0.0.1', '0.0.0.0');

/**
 * A proxy whose every tunnel ends at the lab, whatever host is asked for. `tunnels` has those hosts and logins.
 * A login such as `407:…` is refused with that status, and `silent:…` gets no answer.
 */
export async function startProxy(lab, server = http.createServer()) {
  const [tunnels, waiting] = [[], new Set()];
  server.on('connect', ({ url, headers }, socket) => {
    const login = atob(headers['proxy-authorization']?.split(' ')[1] ?? '');
    const [user] = login.split(':');
    tunnels.push([url, login].join(' ').trim());
    socket.on('error', () => {});
    if (Number(user)) return socket.end(`HTTP/1.1 ${user} ${login}\r\n\r\n${login}`);
    if (user === 'silent') return waiting.add(socket.resume().on('end', () => waiting.delete(socket)));
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    passOn(socket, lab);
  });
  return { ...(await listen(server)), tunnels, waiting };
}

/** The same in SOCKS 5, for hosts given by name or IPv4 address. It cannot reach `lab.invalid`. */
export async function startSocksProxy(lab, tunnels) {
  const server = net.createServer(async (socket) => {
    const next = () => new Promise((resolve) => socket.once('data', resolve));
    socket.on('error', () => {});
    await next();
    socket.write(Buffer.from([5, 0]));
    const request = await next();
    const host = request[3] === 3 ? request.subarray(5, -2).toString() : request.subarray(4, -2).join('.');
    const port = request.readUInt16BE(request.length - 2);
    tunnels.push(`${host}:${port}`);
    socket.write(Buffer.from([5, host === 'lab.invalid' ? 5 : 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    passOn(socket, lab);
  });
  return listen(server);
}

export function certificateOf(lab) {
  const [cert, key] = ['crt', 'key'].map((end) => fs.readFileSync(path.join(lab.dir, `apiserver.${end}`)));
  return { cert, key };
}

/** Serves the lab under a path, as a gateway does. It answers 401 to the tokens in `revoked`. */
export async function startGateway(lab, prefix) {
  const revoked = new Set();
  const server = https.createServer(certificateOf(lab), (request, response) => {
    const { url, method, headers } = request;
    if (!url.startsWith(`${prefix}/`)) return response.writeHead(404).end();
    if (revoked.has(headers.authorization?.split(' ')[1])) return response.writeHead(401).end();
    const onward = https.request(lab.server + url.slice(prefix.length), { method, headers, ca: lab.ca }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  return { ...(await listen(server)), revoked };
}

/** A login program. It notes each run's input in `runs`, and answers with the file `status`; both lie beside it. */
export const PLUGIN = `#!/bin/sh
cd "$(dirname "$0")"
printf '%s\\n' "$KUBERNETES_EXEC_INFO" >> runs
printf '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":%s}' "$(cat status)"
`;

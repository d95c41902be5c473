import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { pipeline } from 'node:stream';

/** Passes requests on to the lab, except those that `fault` takes. */
export async function startRelay(lab) {
  const agent = new https.Agent({ ca: lab.ca, keepAlive: true });
  const server = http.createServer((request, response) => {
    relay.requests.push(request.url);
    if (relay.fault?.(request, response)) return;
    const onward = https.request(lab.server + request.url, {
      agent,
      headers: { ...request.headers, host: new URL(lab.server).host },
    });
    onward.on('error', () => response.destroy()).end();
    onward.on('response', (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      pipeline(answer, response, () => {});
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const relay = {
    server: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    connections: 0,
    fault: undefined,
    cut: () => server.closeAllConnections(),
    stop: () => [server.close(), server.closeAllConnections(), agent.destroy()],
    /** Answers the next request whose URL matches. */
    answerOnce(pattern, status, body, headers = {}) {
      relay.fault = (request, response) => {
        if (!pattern.test(request.url)) return false;
        relay.fault = undefined;
        return response.writeHead(status, headers).end(body);
      };
    },
  };
  server.on('connection', () => relay.connections++);
  return relay;
}

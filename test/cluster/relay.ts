import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { pipeline } from 'node:stream';

/** Passes requests on to the lab, except those that `fault` takes. */
export async function startRelay(lab) {
  const agent = new https.Agent({ ca: lab.ca, keepAlive: true });
  const server = http.createServer((request, response) => {
    relay.requests.push(request.url);
    if (!relay.fault?.(request, response)) relay.pass(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const relay = {
    server: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    connections: 0,
    fault: undefined,
    cut: () => server.closeAllConnections(),
    stop: () => [server.close(), server.closeAllConnections(), agent.destroy()],
    /** Asks the lab. `deliver` brings the body of its answer to the client. */
    pass(request, response, deliver = (answer) => pipeline(answer, response, () => {})) {
      const onward = https.request(lab.server + request.url, {
        agent,
        method: request.method,
        headers: { ...request.headers, host: new URL(lab.server).host },
      });
      request.pipe(onward.on('error', () => response.destroy()));
      onward.on('response', (answer) => {
        response.writeHead(answer.statusCode, answer.headers).flushHeaders();
        deliver(answer);
      });
    },
    count: (pattern) => relay.requests.filter((url) => pattern.test(url)).length,
    /** Hands the next request whose URL matches to `handle`. */
    once(pattern, handle) {
      relay.fault = (request, response) => {
        if (!pattern.test(request.url)) return false;
        relay.fault = undefined;
        handle(request, response);
        return true;
      };
    },
    /** Answers every request whose URL matches. */
    answerAll(pattern, status, body, headers = {}) {
      relay.fault = (request, response) => pattern.test(request.url) && response.writeHead(status, headers).end(body);
    },
    answerOnce: (pattern, status, body, headers = {}) =>
      relay.once(pattern, (_, response) => response.writeHead(status, headers).end(body)),
  };
  server.on('connection', () => relay.connections++);
  return relay;
}

const status = (code, reason, message) =>
  JSON.stringify({ kind: 'Status', apiVersion: 'v1', status: 'Failure', code, reason, message });
const answer = (code, body) => (_relay, _request, response) =>
  response.writeHead(code, { 'Content-Type': 'application/json' }).end(body);

/** What can befall a request on its way through a relay. Only the last lets it reach the server. */
export const FAULTS = {
  refusal: answer(403, status(403, 'Forbidden', 'denied by the test')),
  failure: answer(500, status(500, 'InternalError', 'broken by the test')),
  'lost request': (_relay, _request, response) => response.destroy(),
  'lost answer': (relay, request, response) =>
    relay.pass(request, response, (body) => body.resume().on('end', () => response.destroy())),
};

export const isWrite = ({ method, url }) => method !== 'GET' && !url.includes('accessreviews');

/**
 * Lets `at` of the requests that `counts` pass, then gives the fault to the next `times` of them. The result's `hits`
 * says how many it got, so that a loop over `at` can end at the first run that it misses.
 */
export function injectFault(relay, fault: keyof typeof FAULTS, { at = 0, times = 1, counts = isWrite } = {}) {
  const injected = { seen: 0, hits: 0 };
  relay.fault = (request, response) => {
    if (!counts(request) || injected.seen++ < at || injected.hits === times) return false;
    injected.hits++;
    FAULTS[fault](relay, request, response);
    return true;
  };
  return injected;
}

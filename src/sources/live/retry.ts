import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, ConnectionError } from './errors';

/** A server that asks us to come back is given more tries than one that just fails. */
const MAX_INVITED_RETRIES = 5;
const MAX_RETRIES = 3;
const FIRST_WAIT_MS = 200;
const MAX_RETRY_AFTER_SECONDS = 10;
const PASSING_STATUSES = new Set([500, 502, 503, 504]);
const BROKEN_OFF = new Set(['ECONNRESET', 'EPIPE', 'ERR_STREAM_PREMATURE_CLOSE', 'Z_BUF_ERROR']);

/** Between half of the time and all of it, so that clients that failed together do not return together. */
export function jittered(milliseconds: number): number {
  return milliseconds * (0.5 + Math.random() / 2);
}

/** Ends early, and without an error, on the signal. */
export function rest(milliseconds: number, signal: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal }).catch(() => undefined);
}

/** How long to wait before a failed read is sent again. Undefined if it should not be. */
export function retryDelay(error: unknown, retries: number, forwarded = false): number | undefined {
  const backoff = jittered(FIRST_WAIT_MS * 2 ** retries);
  if (error instanceof ApiError && (error.status === 429 || error.status >= 500)) {
    const seconds = error.retryAfter ?? (error.status === 429 ? 1 : undefined);
    if (seconds !== undefined) {
      return retries < MAX_INVITED_RETRIES ? Math.min(seconds, MAX_RETRY_AFTER_SECONDS) * 1000 + backoff : undefined;
    }
  }
  const passing =
    error instanceof ApiError
      ? !forwarded && PASSING_STATUSES.has(error.status)
      : error instanceof ConnectionError && BROKEN_OFF.has(error.code);
  return passing && retries < MAX_RETRIES ? backoff : undefined;
}

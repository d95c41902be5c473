import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { t } from '@vscode/l10n';
import { readFile } from 'node:fs/promises';
import type { Agent, OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isRecord, list, map, scalar, text } from '../../core/cluster/shape';
import { UserError } from '../../core/cluster/user-error';
import { errorCode } from '../error-code';
import { runExecPlugin } from './exec-plugin';
import type { Entry, Target } from './kubeconfig';
import { isLoopback, proxyFromEnvironment } from './proxy';

const TOKEN_FILE_MS = 60_000;
/** With one of these, kubectl does not run the login program. */
const OWN_CREDENTIALS = ['token', 'username', 'client-certificate', 'client-certificate-data'];

/** What it takes to make a request as the user. */
export interface Grant {
  options: Omit<RequestOptions, 'headers'>;
  headers: OutgoingHttpHeaders;
  expiresAt: number;
  /** The server has taken it at least once. */
  accepted?: boolean;
}

function base64(value: string | undefined): string | undefined {
  return value && Buffer.from(value).toString('base64');
}

/** The file wins over a token in the kubeconfig, which stands in while the file cannot be read. */
async function readToken(file: string, standIn: string | undefined): Promise<string> {
  try {
    return (await readFile(file, 'utf8')).trim();
  } catch (error) {
    if (standIn) return standIn;
    throw error;
  }
}

/** The client library sends only `as`. */
function impersonation(user: Entry): OutgoingHttpHeaders {
  const [groups, uid] = [list(scalar)(user['as-groups']), scalar(user['as-uid'])];
  const extra = Object.entries(map(list(scalar))(user['as-user-extra']) ?? {});
  return {
    ...(groups?.length && { 'Impersonate-Group': groups }),
    ...(uid && { 'Impersonate-Uid': uid }),
    ...Object.fromEntries(extra.map(([key, values]) => [`Impersonate-Extra-${encodeURIComponent(key)}`, values])),
  };
}

/** The credentials of one context, got once for many requests, and the connections that are open with them. */
export class Login {
  private grant?: Grant;
  private pending?: Promise<Grant>;
  private readonly agents = new Map<string, Agent>();

  constructor(
    private readonly target: Target,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.agents.forEach((agent) => agent.destroy()));
  }

  async current(): Promise<Grant> {
    if (this.grant && Date.now() < this.grant.expiresAt) return this.grant;
    try {
      this.grant = await (this.pending ??= this.obtain());
      this.pending = undefined;
      return this.grant;
    } catch (error) {
      // A login program that failed is not run again, as each run may open a browser.
      if (!this.target.user.exec) this.pending = undefined;
      throw this.describe(error);
    }
  }

  /** After a 401: whether to try again. A credential that never worked is not renewed, so a login cannot loop. */
  renew(grant: Grant): boolean {
    if (grant.accepted) grant.expiresAt = 0;
    return Boolean(grant.accepted);
  }

  private async obtain(): Promise<Grant> {
    const { name, server, cluster } = this.target;
    const { user, expiresAt } = await this.credentials();
    const proxy = [text(cluster['proxy-url']), proxyFromEnvironment(new URL(server))].find(Boolean);
    if (proxy && !(/^(https?|socks5h?):/.test(proxy) && URL.canParse(proxy))) {
      throw new UserError(
        t('The proxy of context "{0}" is not a valid address. Correct proxy-url or HTTPS_PROXY.', name),
      );
    }
    if (isRecord(user.token)) {
      throw new UserError(t('The token of context "{0}" is not text. Correct it in the kubeconfig.', name));
    }
    const entry = {
      ...cluster,
      server,
      'proxy-url': proxy,
      // The library refuses plain HTTP, as `kubectl proxy` serves it, without this.
      ...(server.startsWith('http:') && { 'insecure-skip-tls-verify': true }),
    };
    // There is always a user, as the library skips the cluster's TLS settings for a context without one.
    const config = new KubeConfig();
    config.loadFromString(
      JSON.stringify({
        clusters: [{ name: 'one', cluster: entry }],
        users: [{ name: 'one', user }],
        contexts: [{ name: 'one', context: { cluster: 'one', user: 'one' } }],
        'current-context': 'one',
      }),
    );
    const applied: RequestOptions = {};
    await config.applyToHTTPSOptions(applied);
    const { headers, ...options } = applied;
    return {
      options: { ...options, agent: this.keepAlive(options.agent as Agent, String(options.cert)) },
      headers: { ...(headers as OutgoingHttpHeaders), ...impersonation(user) },
      expiresAt,
    };
  }

  /** The user's entry, with what the library cannot get safely turned into a plain token or certificate. */
  private async credentials(): Promise<{ user: Entry; expiresAt: number }> {
    const { exec, tokenFile, ...user } = this.target.user;
    const server = new URL(this.target.server);
    // Like kubectl, we send no credential over the network in the clear.
    if (server.protocol === 'http:' && !isLoopback(server)) return { user: { as: user.as }, expiresAt: Infinity };
    if (typeof tokenFile === 'string' && tokenFile) {
      const token = await readToken(tokenFile, text(user.token));
      return { user: { ...user, token }, expiresAt: Date.now() + TOKEN_FILE_MS };
    }
    if (!exec || OWN_CREDENTIALS.some((field) => user[field])) return { user, expiresAt: Infinity };
    const status = await runExecPlugin(this.target, this.signal);
    const certificate = status.clientCertificateData && {
      'client-certificate-data': base64(status.clientCertificateData),
      'client-key-data': base64(status.clientKeyData),
    };
    const expiresAt = Date.parse(status.expirationTimestamp ?? '');
    // An expiry in the past comes from a wrong clock. Such a credential is used until the server refuses it.
    return {
      user: { ...user, ...certificate, token: status.token },
      expiresAt: expiresAt > Date.now() ? expiresAt : Infinity,
    };
  }

  /** The library makes an agent for each request. We keep the first, until the client certificate changes. */
  private keepAlive(fresh: Agent, certificate: string): Agent {
    const agent = this.agents.get(certificate) ?? Object.assign(fresh, { keepAlive: true });
    this.agents.set(certificate, agent);
    return agent;
  }

  private describe(error: unknown): UserError {
    if (error instanceof UserError) return error;
    const { name } = this.target;
    const code = errorCode(error);
    const file = code && text((error as NodeJS.ErrnoException).path);
    return new UserError(
      file
        ? t('Context "{0}" needs {1}, which could not be read ({2}). Correct the kubeconfig.', name, file, code)
        : t('The login of context "{0}" failed. Run any kubectl command to renew it, then connect again.', name),
    );
  }
}

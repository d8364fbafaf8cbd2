import { constants } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { LRUCache } from 'lru-cache';
import { bareHost } from '../../dns/ip-address.js';
import { type Failure, failureOf } from '../failure.js';
import type { Cancellation } from './cancellation.js';

/** A session holds the server's certificate, so it takes about 2 KB. */
const MAX_SESSIONS = 4096;

export interface TlsOptions {
  /** Certificate authorities in PEM, trusted beside the usual ones. */
  ca?: readonly string[];
}

/** Makes TLS connections that share one trust store and resume earlier sessions. */
export class TlsClient {
  private readonly sessions = new LRUCache<string, Buffer>({ max: MAX_SESSIONS });
  private readonly secureContext: tls.SecureContext;

  constructor(options: TlsOptions) {
    this.secureContext = tls.createSecureContext({
      ca: options.ca?.length ? [...usualAuthorities(), ...options.ca] : undefined,
      // Browsers still connect to servers that lack RFC 5746; OpenSSL 3 by default does not.
      secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
    });
  }

  /** Takes over `socket`, and destroys it on failure. */
  handshake(
    socket: Socket,
    peer: URL,
    protocols: string[],
    { insecure, cancellation }: { insecure: boolean; cancellation: Cancellation },
  ): Promise<tls.TLSSocket | Failure> {
    const host = bareHost(peer.hostname);
    // A resumed session skips the check of the name, so it is offered only to the host that it came from.
    const sessionKey = insecure ? `${peer.host} insecure` : peer.host;
    const secured = tls.connect({
      socket,
      host,
      servername: isIP(host) ? undefined : host,
      secureContext: this.secureContext,
      rejectUnauthorized: !insecure,
      ALPNProtocols: protocols,
      session: this.sessions.get(sessionKey),
    });
    secured.on('session', (session) => this.sessions.set(sessionKey, session));
    return new Promise((resolve) => {
      let isSettled = false;
      const fail = (failure: Failure): void => {
        if (isSettled) return;
        isSettled = true;
        this.sessions.delete(sessionKey);
        secured.destroy();
        socket.destroy();
        resolve(failure);
      };
      secured.on('error', (error) => fail(failureOf(error, 'tls')));
      secured.once('close', () => fail({ code: 'reset', message: 'the connection closed during the TLS handshake' }));
      secured.once('secureConnect', () => {
        isSettled = true;
        resolve(secured);
      });
      cancellation.onCancel(fail);
    });
  }
}

/** Giving `ca` replaces all that Node would have trusted. Before 22.15 it cannot list those certificates itself. */
function usualAuthorities(): readonly string[] {
  const { getCACertificates } = tls as { getCACertificates?: () => string[] };
  if (getCACertificates) return getCACertificates();
  const extraFile = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return extraFile ? [...tls.rootCertificates, readFileSync(extraFile, 'utf8')] : tls.rootCertificates;
  } catch {
    // Node has warned of the unreadable file at start-up.
    return tls.rootCertificates;
  }
}

// Issues X.509 certificates (RFC 5280) in memory, so that the tests need neither openssl nor keys in the repository.
import { generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { isIPv4 } from 'node:net';

const DAY_MS = 86_400_000;

function der(tag: number, ...parts: Uint8Array[]) {
  const content = Buffer.concat(parts);
  const size = content.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), content]);
}

const sequence = (...parts: Uint8Array[]) => der(0x30, ...parts);
const oid = (hex: string) => der(0x06, Buffer.from(hex, 'hex'));
const utcTime = (ms: number) =>
  der(0x17, Buffer.from(`${new Date(ms).toISOString().replace(/\D/g, '').slice(2, 14)}Z`));
const commonName = (name: string) => sequence(der(0x31, sequence(oid('550403'), der(0x0c, Buffer.from(name)))));
const altName = (host: string) =>
  isIPv4(host) ? der(0x87, Buffer.from(host.split('.').map(Number))) : der(0x82, Buffer.from(host));
const newKeys = () => generateKeyPairSync('ec', { namedCurve: 'P-256' });

const ECDSA_WITH_SHA256 = sequence(oid('2a8648ce3d040302'));
const VERSION_3 = der(0xa0, der(0x02, Buffer.from([2])));
const IS_AUTHORITY = sequence(oid('551d13'), der(0x04, sequence(der(0x01, Buffer.from([0xff])))));

/** `ca` is the authority's certificate in PEM; `issue` gives the `key` and `cert` options of a TLS server. */
export function createAuthority() {
  const issuer = `Test authority ${randomBytes(4).toString('hex')}`;
  const keys = newKeys();
  const certify = (subject: string, publicKey: typeof keys.publicKey, extension: Buffer, validDays: number) => {
    const body = sequence(
      VERSION_3,
      der(0x02, Buffer.from([1]), randomBytes(8)),
      ECDSA_WITH_SHA256,
      commonName(issuer),
      sequence(utcTime(Date.now() - 7 * DAY_MS), utcTime(Date.now() + validDays * DAY_MS)),
      commonName(subject),
      publicKey.export({ type: 'spki', format: 'der' }),
      der(0xa3, sequence(extension)),
    );
    const signature = der(0x03, Buffer.from([0]), sign('sha256', body, keys.privateKey));
    const base64 = sequence(body, ECDSA_WITH_SHA256, signature).toString('base64');
    return `-----BEGIN CERTIFICATE-----\n${base64.match(/.{1,64}/g)?.join('\n')}\n-----END CERTIFICATE-----\n`;
  };
  return {
    ca: certify(issuer, keys.publicKey, IS_AUTHORITY, 7),
    issue(hosts = ['localhost', '127.0.0.1'], { expired = false } = {}) {
      const { publicKey, privateKey } = newKeys();
      const names = sequence(oid('551d11'), der(0x04, sequence(...hosts.map(altName))));
      return {
        key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
        cert: certify('Test server', publicKey, names, expired ? -1 : 7),
      };
    },
  };
}

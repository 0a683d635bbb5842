import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import { promisify } from 'node:util';
import { AUTHORITY } from './system.ts';

/** No command can see this folder. */
const [AUTHORITY_KEY, HOST_KEY] = ['/tmp/authority.key', '/tmp/host.key'];
const MAX_HOSTS = 200;

/** Makes an authority that only this runner's commands trust. Returns a function that certifies a host with it. */
export async function startAuthority(): Promise<(host: string) => Promise<SecureContext>> {
  const key = newKey();
  writeFileSync(HOST_KEY, key);
  writeFileSync(AUTHORITY_KEY, newKey());
  writeFileSync(
    AUTHORITY,
    await certify(
      ['-key', AUTHORITY_KEY, '-subj', '/CN=Wakeful sandbox'],
      ['basicConstraints=critical,CA:TRUE', 'keyUsage=critical,keyCertSign'],
    ),
  );

  const contexts = new Map<string, Promise<SecureContext>>();
  return async (host) => {
    if (!/^[\w.:-]{1,253}$/.test(host)) throw new RangeError('That is not a host name.');
    if (contexts.size > MAX_HOSTS) contexts.clear();
    const context =
      contexts.get(host) ??
      certify(
        ['-key', HOST_KEY, '-subj', '/CN=service', '-CA', AUTHORITY, '-CAkey', AUTHORITY_KEY],
        [
          `subjectAltName=${isIP(host) ? 'IP' : 'DNS'}:${host}`,
          'extendedKeyUsage=serverAuth',
          'authorityKeyIdentifier=keyid',
        ],
      ).then((cert) => createSecureContext({ key, cert }));
    contexts.set(host, context);
    return context;
  };
}

function newKey(): string {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' })
    .privateKey.export({ type: 'pkcs8', format: 'pem' })
    .toString();
}

async function certify(options: string[], extensions: string[]): Promise<string> {
  const added = ['subjectKeyIdentifier=hash', ...extensions].flatMap((extension) => ['-addext', extension]);
  return (
    await promisify(execFile)('openssl', [
      'req',
      '-x509',
      '-config',
      '/dev/null',
      '-days',
      '365',
      ...options,
      ...added,
    ])
  ).stdout;
}

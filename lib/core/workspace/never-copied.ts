const SECRET = 'It may hold secrets.';
const KEY_FILE_BYTES = 64 * 1024;

const RULES: [RegExp, string][] = [
  [/^\.git$/i, "It is Git's own data."],
  [/^(node_modules|__pycache__|\.?venv)$/i, 'It holds installed packages.'],
  [/^(\.DS_Store|__MACOSX|Thumbs\.db|\._.*)$/i, "It is the operating system's."],
  [/^\.env(rc)?($|[._-])|\.env$/i, SECRET],
  [/^\.?credentials$|^\.(secrets|ssh|aws|gnupg|netrc|npmrc|pypirc|pgpass|git-credentials)$/i, SECRET],
  [
    /(^|[._-])(credentials?|secrets?|api[-_]?keys?|passwords?)([._-].*)?\.(json|ya?ml|toml|ini|cfg|conf|txt|sh|pickle)$/i,
    SECRET,
  ],
  [/(^|[._-])(token|cookies|oauth)\.(json|ya?ml|toml|txt|pickle)$|^\.?token$|^tokens\.json$/i, SECRET],
  [/^(openclaw|clawdbot|moltbot|auth-profiles|auth|device-auth|service.account.*)\.json/i, SECRET],
  [/^id_(rsa|dsa|ecdsa|ed25519)$|\.(pem|p12|pfx)$/i, SECRET],
];

export const PRIVATE_KEY = 'It holds a private key.';

/** The part of a path that neither an import nor an export copies, and why. */
export function neverCopied(path: string): { path: string; reason: string } | undefined {
  const names = path.split('/');
  for (const [index, name] of names.entries()) {
    // A skill may well be called "secrets".
    const isVault =
      name.toLowerCase() === 'secrets' &&
      names[index - 1] !== 'skills' &&
      !/^skill\.md$/i.test(names[index + 1] ?? '');
    const reason = isVault ? SECRET : RULES.find(([pattern]) => pattern.test(name))?.[1];
    if (reason) return { path: names.slice(0, index + 1).join('/'), reason };
  }
  return undefined;
}

export function isPrivateKey(body: Buffer): boolean {
  // A note that only names the header has no key after it.
  const key =
    /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]{0,200}?[A-Za-z0-9+/]{60}|^\s*-----BEGIN [A-Z ]*PRIVATE KEY/;
  return body.length <= KEY_FILE_BYTES && key.test(body.toString('latin1'));
}

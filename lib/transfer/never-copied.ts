const RULES: [RegExp, string][] = [
  [/^\.git$/i, "It is Git's own data."],
  [/^(node_modules|__pycache__|\.?venv)$/i, 'It holds installed packages.'],
  [/^(\.DS_Store|__MACOSX|Thumbs\.db|\._.*)$/i, "It is the operating system's."],
  [/^\.env(rc)?($|[._-])|\.env$/i, 'It may hold secrets.'],
  [
    /^\.?(credentials|secrets)$|^\.(ssh|aws|gnupg|netrc|npmrc|pypirc|git-credentials)$/i,
    'It may hold secrets.',
  ],
  [/(^|[._-])(credentials?|secrets?|tokens?)([._-].*)?\.(json|ya?ml|pickle)$/i, 'It may hold secrets.'],
  [/^(openclaw|clawdbot|moltbot|auth-profiles|auth|service.account.*)\.json/i, 'It may hold secrets.'],
  [/^id_(rsa|dsa|ecdsa|ed25519)$|\.(pem|p12|pfx)$/i, 'It may hold secrets.'],
];

export const PRIVATE_KEY = 'It is a private key.';

/** The part of a path that neither an import nor an export copies, and why. */
export function neverCopied(path: string): { path: string; reason: string } | undefined {
  const names = path.split('/');
  for (const [index, name] of names.entries()) {
    const reason = RULES.find(([pattern]) => pattern.test(name))?.[1];
    if (reason) return { path: names.slice(0, index + 1).join('/'), reason };
  }
  return undefined;
}

export function isPrivateKey(body: Buffer): boolean {
  return /^\s*-----BEGIN [A-Z ]*PRIVATE KEY/.test(body.toString('latin1', 0, 100));
}

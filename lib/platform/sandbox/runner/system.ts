import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The runner's disk. A command sees the first two at the root, and the third as the root. */
export const DATA = '/data';
export const [WORKSPACE, PACKAGES, SCRATCH] = [`${DATA}/workspace`, `${DATA}/packages`, `${DATA}/scratch`];

/** A command may read this folder, and not change it. */
export const OWN = '/wakeful';
export const AUTHORITY = `${OWN}/authority.pem`;
export const PORTS = { proxy: 3128, tls: 3129 };

const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin'];
export const PACKAGE_PATH = [
  '/packages/python/bin',
  '/packages/node/bin',
  '/packages/node/node_modules/.bin',
];
const PROXY = `http://127.0.0.1:${PORTS.proxy}`;
const each = (names: string[], value: string) => Object.fromEntries(names.map((name) => [name, value]));

/** The environment of every command. */
export const VARIABLES: Record<string, string> = {
  PATH: [`${OWN}/bin`, ...PACKAGE_PATH, ...SYSTEM_PATH].join(':'),
  LANG: 'C.UTF-8',
  USER: 'agent',
  ...each(['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'], PROXY),
  ...each(
    [
      'SSL_CERT_FILE',
      'CURL_CA_BUNDLE',
      'REQUESTS_CA_BUNDLE',
      'HTTPLIB2_CA_CERTS',
      'GIT_SSL_CAINFO',
      'PIP_CERT',
      'NODE_EXTRA_CA_CERTS',
    ],
    AUTHORITY,
  ),
  NODE_OPTIONS: `--require ${OWN}/runner-preload.cjs`,
  NODE_PATH: '/packages/node/lib/node_modules',
  PYTHONPATH: `${OWN}/python`,
  PYTHONUSERBASE: '/packages/python',
  MPLBACKEND: 'Agg',
  ...each(
    [
      'PYTHONDONTWRITEBYTECODE',
      'PIP_BREAK_SYSTEM_PACKAGES',
      'PIP_DISABLE_PIP_VERSION_CHECK',
      'PIP_NO_CACHE_DIR',
      'PIP_QUIET',
    ],
    '1',
  ),
  // A numerical library would otherwise start a thread for each of the machine's cores.
  ...each(['OMP_NUM_THREADS', 'OPENBLAS_NUM_THREADS'], '2'),
  npm_config_prefix: '/packages/node',
  ...each(['npm_config_audit', 'npm_config_fund', 'npm_config_update_notifier'], 'false'),
  GIT_TEMPLATE_DIR: '',
  // The workspace stores no modes.
  ...{ GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.fileMode', GIT_CONFIG_VALUE_0: 'false' },
  GIT_TERMINAL_PROMPT: '0',
  ...each(['GIT_AUTHOR_NAME', 'GIT_COMMITTER_NAME'], 'Agent'),
  EMAIL: 'agent@sandbox.invalid',
};

/** Outside a project of its own, a package is installed where every script finds it, and not in the workspace. */
const npmScript = (npm: string) => `
folder=$PWD
while [ -n "$folder" ] && [ ! -f "$folder/package.json" ]; do folder=\${folder%/*}; done
[ -z "$folder" ] && case $1 in i|install|add|rm|remove|uninstall|ls|list|update) set -- --prefix /packages/node "$@";; esac
exec ${npm} "$@"`;

/**
 * To import anything, Python lists the script's folder or the current one, and a listing with a labelled name labels the
 * output. With this it asks for each file by name instead.
 */
const SITE_CUSTOMIZE = `
from _frozen_importlib_external import FileFinder

class Everything:
    def __contains__(self, name): return True

def fill_cache(finder, by_listing=FileFinder._fill_cache):
    if finder.path.startswith(("/usr/", "/packages/")): by_listing(finder)
    else: finder._path_cache = Everything()

FileFinder._fill_cache = fill_cache
`;

export function prepareSystem(): void {
  for (const folder of [WORKSPACE, PACKAGES, `${OWN}/bin`, `${OWN}/python`, '/etc'])
    mkdirSync(folder, { recursive: true });
  writeFileSync(`${OWN}/package.json`, '{"type":"module"}');
  writeFileSync(`${OWN}/python/sitecustomize.py`, SITE_CUSTOMIZE);
  writeFileSync('/etc/passwd', 'agent:x:1000:1000::/home/agent:/bin/bash\n');
  writeFileSync('/etc/group', 'agent:x:1000:\n');
  writeFileSync('/etc/hosts', '127.0.0.1 localhost sandbox\n');
  // Debian's pip loads this file as it starts, whatever the variables say.
  mkdirSync('/etc/ssl/certs', { recursive: true });
  symlinkSync(AUTHORITY, '/etc/ssl/certs/ca-certificates.crt');
  const npm = existsSync(`${OWN}/npm`) ? `node ${OWN}/npm/bin/npm-cli.js` : inSystem('npm');
  if (npm) addScript('npm', npmScript(npm));
  if (inSystem('python3') && !inSystem('python')) addScript('python', 'exec python3 "$@"');
  if (inSystem('pip3') && !inSystem('pip')) addScript('pip', 'exec pip3 "$@"');
}

/** Has the simulated shell stand in for each of these commands that the system lacks. */
export function provide(commands: string[]): void {
  for (const name of commands.filter((one) => !inSystem(one)))
    addScript(name, `exec node ${OWN}/runner-fallback.js ${name} "$@"`);
}

function inSystem(name: string): string | undefined {
  return SYSTEM_PATH.map((folder) => join(folder, name)).find(existsSync);
}

function addScript(name: string, text: string): void {
  writeFileSync(`${OWN}/bin/${name}`, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
}

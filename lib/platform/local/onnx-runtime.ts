import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { DAY } from '../clock.ts';
import type { Environment } from '../environment.ts';
import { messageOf } from '../fault.ts';
import { oneAtATime } from '../one-at-a-time.ts';
import { type Download, modelCache, Unobtainable } from './model-files.ts';
import { downloadPackages, type PinnedPackage, verifiedTarball } from './npm-packages.ts';

const RUNTIME_VERSION = '1.31.1';

/** Microsoft's own packages. The first holds the binaries of every system, so it is not a dependency. */
export const RUNTIME_PACKAGES: PinnedPackage[] = [
  {
    name: 'onnxruntime-node',
    version: RUNTIME_VERSION,
    bytes: 115_391_311,
    integrity:
      'sha512-ijnSghbDHVWaQ2nDPmVccPlCHI8kH1Mx1aJ4a/qzRP16bBcVs4E3EqZQKZCkhWnbqN1tuQWxagimFtDpbPYYQw==',
  },
  {
    name: 'onnxruntime-common',
    version: RUNTIME_VERSION,
    bytes: 72_322,
    integrity:
      'sha512-F+nnYNiQtmNJ95V6R/isBJqiVpdANCrsMEg1OaF+Bkbl3GAtzWLR7Ng17Ld0QtYtYJyotOHPJzOQn1Y6PLZjpg==',
  },
];

/** The systems that this version has binaries for. */
const SYSTEMS = ['darwin-arm64', 'linux-arm64', 'linux-x64', 'win32-arm64', 'win32-x64'];
const SYSTEM = `${process.platform}-${process.arch}`;
const STAGING = 'partial-';

/** The embedder and the reranker share one download. */
const inTurn = oneAtATime();

/** Returns the folder of the `onnxruntime-node` package. Unless it is installed, it is fetched on first use. */
export async function onnxRuntime(environment: Environment, download: Download): Promise<string> {
  if (!SYSTEMS.includes(SYSTEM)) throw new Unobtainable(`ONNX Runtime has no build for ${SYSTEM}`);
  const installed = installedRuntime();
  if (installed) return installed;

  const folder = join(modelCache(environment), '.runtime', `${RUNTIME_VERSION}-${SYSTEM}`);
  await inTurn(() => fetchRuntime(RUNTIME_PACKAGES, folder, environment, download)).catch(
    (cause: unknown) => {
      const Failure = cause instanceof Unobtainable ? Unobtainable : Error;
      const advice = 'Run `wakeful fetch-models` when the npm registry can be reached';
      throw new Failure(`ONNX Runtime could not be fetched (${messageOf(cause)}). ${advice}`, { cause });
    },
  );
  return join(folder, 'node_modules/onnxruntime-node');
}

function installedRuntime(): string | undefined {
  const require = createRequire(import.meta.url);
  try {
    const manifest = require.resolve('onnxruntime-node/package.json');
    return require(manifest).version === RUNTIME_VERSION ? dirname(manifest) : undefined;
  } catch {
    return undefined;
  }
}

/** Unpacks the packages into `folder`, with only this system's binaries. The folder is never seen half made. */
export async function fetchRuntime(
  packages: PinnedPackage[],
  folder: string,
  environment: Environment,
  download: Download,
): Promise<void> {
  if (existsSync(folder)) return;
  await mkdir(dirname(folder), { recursive: true });
  await removeAbandoned(dirname(folder));
  const staging = await mkdtemp(join(dirname(folder), STAGING));
  const [cache, staged] = [join(staging, 'cache'), join(staging, 'runtime')];
  try {
    await downloadPackages(packages, cache, environment, download);
    for (const pinned of packages)
      await unpack(await verifiedTarball(pinned, cache), join(staged, 'node_modules', pinned.name));
    // Another process may have finished first.
    await rename(staged, folder).catch((error: unknown) =>
      existsSync(folder) ? undefined : Promise.reject(error),
    );
  } finally {
    await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function unpack(file: string, cwd: string): Promise<void> {
  const { extract } = await import('tar');
  const own = `/${process.platform}/${process.arch}/`;
  const isNeeded = (path: string) =>
    path.startsWith('package/bin/') ? path.includes(own) : !/\.(map|ts)$/.test(path);
  await mkdir(cwd, { recursive: true });
  // Small reads keep each step of the decompression short, as it is made on the server's thread.
  await extract({
    file,
    cwd,
    strip: 1,
    strict: true,
    preserveOwner: false,
    maxReadSize: 256 * 1024,
    filter: isNeeded,
  });

  // A power cut must not leave a folder that looks whole and is not.
  for (const name of await readdir(cwd, { recursive: true })) {
    if (!(await stat(join(cwd, name))).isFile()) continue;
    const handle = await open(join(cwd, name), 'r+');
    await handle.sync().finally(() => handle.close());
  }
}

/** A process that was killed leaves its download behind. */
async function removeAbandoned(parent: string): Promise<void> {
  for (const name of (await readdir(parent)).filter((one) => one.startsWith(STAGING))) {
    const found = await stat(join(parent, name)).catch(() => undefined);
    if (found && Date.now() - found.mtimeMs > DAY)
      await rm(join(parent, name), { recursive: true, force: true });
  }
}

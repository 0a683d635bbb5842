import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { onTestFinished } from 'vitest';
import { connect } from '../../lib/cli/client.ts';
import { importFrom } from '../../lib/features/transfer/cli/import.ts';
import { tempFolder } from './folders.ts';
import { listen } from './listen.ts';

/** The command's own client, talking over loopback to a world or a deployment. */
export async function commandClient(fetcher, user) {
  const { url, stop } = await listen(fetcher);
  onTestFinished(() => void stop());
  const env = { WAKEFUL_URL: url, WAKEFUL_TOKEN: user.token };
  const client = connect(env);
  const bring = (path, options = {}) =>
    importFrom(client, path, { dryRun: false, overwrite: false, enableSchedules: false, ...options });
  return { env, client, bring };
}

export function folderWith(files, root = tempFolder()) {
  for (const [path, body] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(
      join(root, path),
      typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    );
  }
  return root;
}

/** Each file's bytes, in base64, by path. */
export function filesIn(root) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => relative(root, join(parentPath, name)));
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(root, path), 'base64')]));
}

export const reasonsIn = (report) =>
  Object.fromEntries(report.skipped.map(({ path, reason }) => [path, reason]));

import { posix } from 'node:path';
import { putSkillsChanged } from '../../core/workspace/change-log.ts';
import { assertPath } from '../../core/workspace/paths.ts';
import { SECOND } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { putOnShelf } from '../skills/index.ts';
import type { Connector } from './connector.ts';
import { withSession } from './session.ts';
import { pluginSkills } from './shelves.ts';

const FETCH_MS = 20 * SECOND;
const MAX_FILES = 200;
const MAX_BYTES = 8 * 1024 * 1024;

/**
 * Copies the skills that a connector serves through MCP's skills extension, in the place of its earlier ones.
 * A skill is obeyed, so only the owner does this, and the server cannot change the copy.
 */
export async function installShipped(
  user: UserScope,
  connector: Connector,
  signal: AbortSignal,
): Promise<string[]> {
  const { SkillsClient } = await import('@modelcontextprotocol/client/ext/skills');
  const files = await withSession(user, connector, { signal, ms: FETCH_MS }, async (client, options) => {
    const served = new SkillsClient(client);
    const read = new Map<string, Buffer>();
    let bytes = 0;
    for (const skill of (await served.list(undefined, options)).skills) {
      const root = skill.uri.slice(0, skill.uri.lastIndexOf('/') + 1);
      for (const uri of Array.isArray(skill.resources)
        ? skill.resources.map((one) => one.uri)
        : [skill.uri]) {
        const body = Buffer.from((await served.read(skill, uri, options)).bytes);
        bytes += body.length;
        read.set(`${posix.basename(root)}/${decodeURIComponent(uri.slice(root.length))}`, body);
        if (read.size > MAX_FILES || bytes > MAX_BYTES)
          throw new Fault('too_large', `its skills are over ${MAX_FILES} files or ${MAX_BYTES} bytes`);
      }
    }
    return read;
  });

  for (const path of files.keys()) assertPath(path);
  const shelf = pluginSkills(user, connector.agent, connector.id);
  await shelf.purge('');
  await user.records.commit([putSkillsChanged()]);
  for (const [path, body] of files) await putOnShelf(user, shelf, path, body);
  return [...files.keys()];
}

import { readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Environment } from '../platform/environment.ts';
import { isSkillFile } from '../skills/scan.ts';
import { agentPath, Client, encodePath, Refused } from './client.ts';
import { filesUnder, readFolder } from './import/tree.ts';
import { ownerApi } from './owner-api.ts';
import { type AgentOptions, columns, print } from './print.ts';

const DESCRIPTION_CHARS = 90;

export async function listSkills(environment: Environment, options: AgentOptions): Promise<void> {
  const page = await ownerApi(new Client(environment), options.agent).skills();
  const rows = page.items.flatMap(({ name, source, status, description, path, problems }) => [
    [
      name,
      source,
      status,
      description.length > DESCRIPTION_CHARS ? `${description.slice(0, DESCRIPTION_CHARS)}…` : description,
    ],
    ...problems.map((problem) => ['', '', '', `${path}: ${problem}`]),
  ]);
  print(options, page, columns(rows));
}

/** `folder` is one skill, or holds several. */
export async function addSkills(
  environment: Environment,
  folder: string,
  options: AgentOptions & { personal: boolean; overwrite: boolean; connector?: string },
): Promise<void> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Refused(`${folder} is not a folder.`);
  const { files, skipped } = filesUnder(readFolder(folder), '');
  if (!files.some(({ path }) => isSkillFile(path))) throw new Refused(`${folder} holds no SKILL.md.`);
  const own = files.some(({ path }) => path.toLowerCase() === 'skill.md')
    ? `${basename(resolve(folder))}/`
    : '';
  const base = agentPath(options.agent);
  const inAgent = options.connector
    ? `${base}/connectors/${encodeURIComponent(options.connector)}`
    : `${base}/files`;
  const client = new Client(environment);
  const root = options.personal
    ? '@personal/'
    : options.connector
      ? `@plugin/${options.connector}/`
      : 'skills/';
  const taken = (await ownerApi(client, options.agent).skills()).items.find((skill) =>
    files.some(({ path }) => root + own + path === skill.path),
  );
  if (taken && !options.overwrite)
    throw new Refused(`${taken.path} is there already. Add --overwrite to replace it.`);
  for (const { path, file } of files)
    await client.call(`${options.personal ? '/v1' : inAgent}/skills/${encodePath(own + path)}`, {
      method: 'PUT',
      body: readFileSync(file),
    });
  const added = files.map(({ path }) => own + path);
  print(options, { added, skipped }, [
    ...added.map((path) => `Added ${path}`),
    ...skipped.map(({ path, reason }) => `Left out ${path}. ${reason}`),
  ]);
}

export async function removeSkill(
  environment: Environment,
  path: string,
  options: AgentOptions,
): Promise<void> {
  await new Client(environment).call(`/v1/skills/${encodePath(path)}`, { method: 'DELETE' });
  print(options, { path }, [`Removed the personal skill ${path}.`]);
}

export async function installSkills(
  environment: Environment,
  connector: string,
  options: AgentOptions,
): Promise<void> {
  const route = `${agentPath(options.agent)}/connectors/${encodeURIComponent(connector)}/skills`;
  const installed = await new Client(environment).json<{ files: string[] }>(route, { method: 'POST' });
  print(
    options,
    installed,
    installed.files.length > 0
      ? installed.files.map((path) => `Added ${path}`)
      : [`${connector} serves no skills.`],
  );
}

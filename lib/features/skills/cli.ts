import { readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { connect, Refused } from '../../cli/client.ts';
import { checked } from '../../cli/file-requests.ts';
import { filesUnder, readFolder } from '../../cli/file-tree.ts';
import { type AgentOptions, columns, print } from '../../cli/print.ts';
import type { Client } from '../../client/index.ts';
import { isSkillFile } from '../../core/workspace/skill-paths.ts';
import type { Environment } from '../../platform/environment.ts';

const DESCRIPTION_CHARS = 90;

type AddOptions = AgentOptions & { personal: boolean; overwrite: boolean; connector?: string };

export async function listSkills(environment: Environment, options: AgentOptions): Promise<void> {
  const page = await connect(environment).list('GET /v1/agents/{agent}/skills', { agent: options.agent });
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
  options: AddOptions,
): Promise<void> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Refused(`${folder} is not a folder.`);
  const { files, skipped } = filesUnder(readFolder(folder), '');
  if (!files.some(({ path }) => isSkillFile(path))) throw new Refused(`${folder} holds no SKILL.md.`);
  const folderPrefix = files.some(({ path }) => path.toLowerCase() === 'skill.md')
    ? `${basename(resolve(folder))}/`
    : '';

  const client = connect(environment);
  const root = options.personal
    ? '@personal/'
    : options.connector
      ? `@plugin/${options.connector}/`
      : 'skills/';
  const taken = (await client.list('GET /v1/agents/{agent}/skills', { agent: options.agent })).items.find(
    (skill) => files.some(({ path }) => root + folderPrefix + path === skill.path),
  );
  if (taken && !options.overwrite)
    throw new Refused(`${taken.path} is there already. Add --overwrite to replace it.`);

  for (const { path, file } of files)
    await putSkillFile(client, options, checked(folderPrefix + path), readFileSync(file));
  const added = files.map(({ path }) => folderPrefix + path);
  print(options, { added, skipped }, [
    ...added.map((path) => `Added ${path}`),
    ...skipped.map(({ path, reason }) => `Left out ${path}. ${reason}`),
  ]);
}

function putSkillFile(
  client: Client,
  { agent, personal, connector: id }: AddOptions,
  path: string,
  body: Buffer,
): Promise<unknown> {
  if (personal) return client.call('PUT /v1/skills/{path}', { path, body });
  if (id)
    return client.call('PUT /v1/agents/{agent}/connectors/{id}/skills/{path}', { agent, id, path, body });
  return client.call('PUT /v1/agents/{agent}/files/{path}', { agent, path: `skills/${path}`, body });
}

export async function removeSkill(
  environment: Environment,
  path: string,
  options: AgentOptions,
): Promise<void> {
  await connect(environment).call('DELETE /v1/skills/{path}', { path: checked(path) });
  print(options, { path }, [`Removed the personal skill ${path}.`]);
}

export async function installSkills(
  environment: Environment,
  connector: string,
  options: AgentOptions,
): Promise<void> {
  const installed = await connect(environment).call('POST /v1/agents/{agent}/connectors/{id}/skills', {
    agent: options.agent,
    id: connector,
  });
  print(
    options,
    installed,
    installed.files.length > 0
      ? installed.files.map((path) => `Added ${path}`)
      : [`${connector} serves no skills.`],
  );
}

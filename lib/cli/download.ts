import { mkdir, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { ApiError, type Attachment, type Client } from '../client/index.ts';
import type { Environment } from '../platform/environment.ts';
import { systemCodeOf } from '../platform/fault.ts';
import { plainFileName } from '../text/file-name.ts';
import { connect, Refused } from './client.ts';
import { type AgentOptions, print } from './print.ts';

/** How far back in a conversation files are looked for. */
const MESSAGES_READ = 200;

export interface DownloadOptions extends AgentOptions {
  session: string;
  to: string;
}

/** Saves the files at these paths, or with none, those that the agent sent last. */
export async function download(
  environment: Environment,
  paths: string[],
  options: DownloadOptions,
): Promise<void> {
  const client = connect(environment);
  const recent = await recentFiles(client, options);
  const wanted =
    paths.length > 0
      ? paths.map((path) => recent.flat().find((file) => file.path === path) ?? { path, name: path })
      : recent.find((files) => files.some(({ author }) => author === 'assistant'));
  if (!wanted)
    throw new Refused(
      `The agent has sent no file in the last ${MESSAGES_READ} messages of "${options.session}".`,
    );

  const saved: string[] = [];
  for (const file of wanted)
    saved.push(await saveAs(options.to, file.name, await client.attachment(options.agent, file)));
  print(
    options,
    { saved },
    saved.map((path) => `Saved ${path}`),
  );
}

/** The files of each recent message, newest first. A session exists only from its first message. */
async function recentFiles(client: Client, { agent, session }: DownloadOptions): Promise<Attachment[][]> {
  try {
    const route = 'GET /v1/agents/{agent}/sessions/{session}/messages';
    const { items } = await client.list(route, { agent, session, query: { order: 'desc' } }, MESSAGES_READ);
    return items.map(({ attachments = [] }) => attachments);
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return [];
    throw error;
  }
}

/** A model chose the name, so it may not overwrite a file, leave the folder, or be a hidden file that a shell would run. */
async function saveAs(folder: string, given: string, bytes: Uint8Array): Promise<string> {
  const { name, ext } = parse((plainFileName(given) ?? 'file').replace(/^[.-]|[<>:"|?*]/g, '_'));
  await mkdir(folder, { recursive: true }).catch((cause: unknown) => {
    throw new Refused(`--to: ${folder} cannot be made (${systemCodeOf(cause)}).`, { cause });
  });
  for (let number = 1; ; number++) {
    const path = join(folder, `${name}${number > 1 ? ` (${number})` : ''}${ext}`);
    try {
      await writeFile(path, bytes, { flag: 'wx' });
      return path;
    } catch (cause) {
      if (systemCodeOf(cause) !== 'EEXIST')
        throw new Refused(`${path} cannot be written (${systemCodeOf(cause)}).`, { cause });
    }
  }
}

import { readFile } from 'node:fs/promises';
import pMap from 'p-map';
import type { Client, Input, Item } from '../../../client/index.ts';
import { type Outcome, takesEffect } from '../../../core/lifecycle/import-outcome.ts';
import { isPrivateKey, PRIVATE_KEY } from '../../../core/workspace/never-copied.ts';
import { MAX_BLOB_BYTES } from '../../../platform/blobs.ts';
import { messageOf } from '../../../platform/fault.ts';
import type { Labels } from '../manifest.ts';
import { sha256 } from '../portable.ts';
import { converted, type Decoder, isForeignText, NAME_NOT_UNICODE, NOT_UNICODE } from './encoding.ts';
import type { PlannedFile } from './plan.ts';

/** How much the routes take in one request. The bytes leave room for base64 twice over: ours, and then Lambda's. */
const FILES_AT_ONCE = 90;
const RECORDS_AT_ONCE = 50;
const BYTES_AT_ONCE = 2_800_000;

/** Stands in for an agent's id when personal skills are sent. */
export const ALL_AGENTS = '*';

type Entry = Input<'POST /v1/import/skills'>['json']['files'][number];

export interface SendOptions {
  dryRun: boolean;
  overwrite: boolean;
  source?: string;
  /** The decoder for text that is not Unicode. */
  decode?: Decoder;
}

export interface Destination {
  client: Client;
  agent: string;
  /** False in a dry run for an agent that does not exist yet, where everything would be new. */
  exists: boolean;
  done(name: string, outcome: Outcome): void;
  warn(name: string, reason: string): void;
  converted(name: string): void;
}

export async function sendFiles(
  to: Destination,
  files: PlannedFile[],
  options: SendOptions,
  labels: Labels = {},
): Promise<void> {
  const post = async (entries: Entry[], dryRun: boolean): Promise<Outcome[]> => {
    if (!to.exists || entries.length === 0) return entries.map(() => ({ status: 'created' }));
    const json = { files: entries, overwrite: options.overwrite, source: options.source, dryRun };
    const { outcomes } = await (to.agent === ALL_AGENTS
      ? to.client.call('POST /v1/import/skills', { json })
      : to.client.call('POST /v1/agents/{agent}/import/files', { agent: to.agent, json }));
    return outcomes;
  };

  const send = async (batch: PlannedFile[]) => {
    const read = (await Promise.all(batch.map((file) => load(file, labels, to, options.decode)))).filter(
      (file) => file !== undefined,
    );
    // A dry run comes first, so that a repeated import sends only what the earlier one did not.
    const planned = await post(
      read.map(({ entry }) => entry),
      true,
    );
    const wanted = read.filter(
      (_, index) => !options.dryRun && takesEffect(planned[index] ?? { status: 'refused' }),
    );

    const filled = wanted.map(async ({ entry, body }) =>
      body.length > BYTES_AT_ONCE
        ? { ...entry, upload: await to.client.upload(body) }
        : { ...entry, content: body.toString('base64') },
    );
    const sent = await post(await Promise.all(filled), false);
    for (const [index, file] of read.entries()) {
      const outcome = sent[wanted.indexOf(file)] ?? planned[index];
      if (outcome) to.done(file.entry.path, outcome);
    }
  };

  // In UTF-8, a text can take three times the bytes.
  const growth = options.decode ? 3 : 1;
  // One batch is read from disk while the server writes the other.
  await pMap(
    batches(files, FILES_AT_ONCE, ({ size, path }) => size * growth + path.length * 3 + 1000),
    send,
    { concurrency: 2 },
  );
}

async function load(file: PlannedFile, labels: Labels, to: Destination, decode: Decoder | undefined) {
  const { path, size } = file;
  try {
    if (size > MAX_BLOB_BYTES)
      throw new Error(`It is over the limit of ${MAX_BLOB_BYTES / 1024 ** 2} MiB for a file.`);
    const raw = 'body' in file ? file.body : await readFile(file.file);
    if (isPrivateKey(raw)) throw new Error(PRIVATE_KEY);
    if ('dosName' in file && file.dosName) to.warn(path, NAME_NOT_UNICODE);
    const body = isForeignText(path, raw) ? inUnicode(path, raw, to, decode) : raw;

    const entry = { path, sha256: sha256(body) };
    const {
      sha256: exportedHash,
      untrustedLines,
      untrustedName,
    } = (Object.hasOwn(labels, path) && labels[path]) || {};
    // If the file has been edited since the export, any of its lines may be the untrusted ones.
    const lines: Entry['untrustedLines'] =
      untrustedLines && exportedHash !== entry.sha256 ? [[1, body.length]] : untrustedLines;
    return { body, entry: { ...entry, untrustedLines: lines, untrustedName } };
  } catch (error) {
    return void to.done(path, { status: 'refused', reason: messageOf(error) });
  }
}

/** A file that cannot be converted is imported byte for byte. */
function inUnicode(path: string, raw: Buffer, to: Destination, decode: Decoder | undefined): Buffer {
  const body = decode && converted(raw, decode);
  if (body) to.converted(path);
  else to.warn(path, decode ? `It is not in the encoding that was given. ${NOT_UNICODE}` : NOT_UNICODE);
  return body ?? raw;
}

export async function sendRecords(
  { client, agent, exists, done }: Destination,
  kind: Item<'GET /v1/export/kinds'>['kind'],
  records: { name: string; item: unknown }[],
  options: SendOptions & { enable: boolean },
): Promise<void> {
  for (const batch of batches(records, RECORDS_AT_ONCE, ({ item }) =>
    Buffer.byteLength(JSON.stringify(item)),
  )) {
    const json = { items: batch.map(({ item }) => item), ...options };
    const answer = exists
      ? await client.call(`POST /v1/agents/{agent}/import/${kind}`, { agent, json })
      : undefined;
    for (const [index, { name }] of batch.entries())
      done(name, answer?.outcomes[index] ?? { status: 'created' });
  }
}

function* batches<T>(items: T[], maxItems: number, bytesOf: (item: T) => number): Iterable<T[]> {
  let batch: T[] = [];
  let bytes = 0;
  for (const item of items) {
    if (batch.length === maxItems || (batch.length > 0 && bytes + bytesOf(item) > BYTES_AT_ONCE)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(item);
    bytes += bytesOf(item);
  }
  if (batch.length > 0) yield batch;
}

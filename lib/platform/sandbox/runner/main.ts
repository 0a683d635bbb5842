// The runner: it holds one agent's copy of the workspace, and runs one command at a time on it. It has no network, and
// speaks only through its standard input and output. Any failure ends it, and the worker starts another.

import { randomUUID } from 'node:crypto';
import { readFrame, writeFrame } from '../frames.ts';
import type { Command, CopiedFile, FromRunner, Sent, ToRunner } from '../protocol.ts';
import { Copy } from './copy.ts';
import { execute } from './execute.ts';
import { isAnythingNewer, setMark } from './mark.ts';
import { Packages } from './packages.ts';
import { startProxy } from './proxy.ts';
import { clearScratch, leftInScratch, makeScratch } from './scratch.ts';
import { type Survey, survey } from './survey.ts';
import { prepareSystem } from './system.ts';

type Leftovers = Pick<Sent<'ended'>, 'excess' | 'notKept' | 'packagesChanged' | 'dropped'>;
const NOTHING_LEFT: Leftovers = { notKept: [], packagesChanged: false, dropped: [] };

const send = (message: FromRunner, body?: Uint8Array) => writeFrame(process.stdout, message, body);

prepareSystem();
const copy = new Copy();
const packages = new Packages();
const proxy = await startProxy((request, body) =>
  send({ type: 'request', ...request, opened: copy.labelsOpened() }, body),
);
let copyId = randomUUID();

for (;;) {
  const { message: json, body } = await readFrame(process.stdin);
  const message: ToRunner = JSON.parse(json);
  if (message.type === 'open') await send({ type: 'state', copy: copyId, packages: packages.id });
  else if (message.type === 'list') await send({ type: 'listing', stamps: copy.stamps() });
  else if (message.type === 'put') put(message.file, body);
  else if (message.type === 'remove') copy.remove(message.paths);
  else if (message.type === 'unpack') await packages.unpack(message.id, body, copy);
  else if (message.type === 'pack') await packages.pack(message.id, send);
  else if (message.type === 'response') proxy.respond(message, body);
  // The loop goes on during a command, to take the answers to its requests.
  else void run(message.command);
  if (message.type === 'put' || message.type === 'remove') copyId = randomUUID();
}

function put(file: CopiedFile, body: Buffer): void {
  packages.makeWayFor(file.path);
  copy.put(file, body);
}

async function run(command: Command): Promise<void> {
  copy.watch(command.watchedFolders);
  makeScratch(command);
  await setMark();
  const { excess: passed, ...output } = await execute(command);
  proxy.hangUp();
  const seen = { opened: copy.labelsOpened(), listedWatchedFolder: copy.wasListed(command.watchedFolders) };
  const found = passed ? { excess: passed } : (await isAnythingNewer()) ? await survey(copy) : undefined;
  const left =
    found && 'changes' in found ? await handOver(found) : { ...NOTHING_LEFT, excess: found?.excess };
  // A runner that has met an excess is not used again, and may have much to clear.
  if (!left.excess) clearScratch();
  copyId = randomUUID();
  await send({ type: 'ended', ...output, ...seen, ...left, copy: copyId });
}

async function handOver(found: Survey): Promise<Leftovers> {
  for (const { body, ...change } of found.changes)
    await send({ type: 'changed', ...change, deleted: !body }, body);
  copy.discard(found);
  const notKept = [...found.notKept, ...leftInScratch(found.scratch)];
  return { notKept, packagesChanged: packages.update(found.packages), dropped: found.touched };
}

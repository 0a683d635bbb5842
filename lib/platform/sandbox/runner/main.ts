// The runner: it holds one agent's copy of the workspace, and runs one command at a time on it. It has no network, and
// speaks only through its standard input and output. Any failure ends it, and the worker starts another.
import { randomUUID } from 'node:crypto';
import { readFrame, writeFrame } from '../frames.ts';
import type { Command, FromRunner, ToRunner } from '../protocol.ts';
import { Copy } from './copy.ts';
import { execute } from './execute.ts';
import { Packages } from './packages.ts';
import { startProxy } from './proxy.ts';
import { clearScratch, leftInScratch, makeScratch } from './scratch.ts';
import { survey } from './survey.ts';
import { prepareSystem } from './system.ts';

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
  else if (message.type === 'put') copy.put(message.file, body);
  else if (message.type === 'remove') copy.remove(message.paths);
  else if (message.type === 'unpack') await packages.unpack(message.id, body);
  else if (message.type === 'pack') await packages.pack(message.id, send);
  else if (message.type === 'response') proxy.respond(message, body);
  // The loop goes on during a command, to take the answers to its requests.
  else void run(message.command);
  if (message.type === 'put' || message.type === 'remove') copyId = randomUUID();
}

async function run(command: Command): Promise<void> {
  makeScratch(command);
  await copy.watch(command.watchedFolders);
  const { excess: passed, ...output } = await execute(command);
  proxy.hangUp();
  const seen = { opened: copy.labelsOpened(), listedWatchedFolder: copy.wasListed(command.watchedFolders) };
  const found = passed ? { excess: passed } : await survey(copy);
  copyId = randomUUID();
  const ended = { type: 'ended' as const, ...output, ...seen, copy: copyId };
  if ('excess' in found)
    return send({ ...ended, excess: found.excess, notKept: [], packagesChanged: false, dropped: [] });

  for (const { body, ...change } of found.changes)
    await send({ type: 'changed', ...change, deleted: !body }, body);
  const notKept = [...found.notKept, ...leftInScratch(found.scratch)];
  copy.discard(found);
  clearScratch();
  await send({ ...ended, notKept, packagesChanged: packages.update(found.packages), dropped: found.touched });
}

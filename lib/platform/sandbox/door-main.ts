// The entry point of a MicroVM's image: node door.js HOST PORT
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchRunner } from './bubblewrap.ts';
import { Door } from './door.ts';
import { selfTest } from './self-test.ts';
import { readSandboxSettings } from './settings.ts';

const [host, port] = process.argv.slice(2);
const { diskMb } = readSandboxSettings(process.env);
const folder = mkdtempSync(join(tmpdir(), 'wakeful-door-'));

const { server } = new Door({
  launch: () => launchRunner({ diskMb }),
  selfTest: () => selfTest({ diskMb, folder }),
  log: console.log,
});
server.listen({ host, port: Number(port) }, () => console.log(JSON.stringify(server.address())));

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type InstantModel, toolCalls } from './instant-model.ts';
import { median, type Served, serve } from './served.ts';

const PAIRS = 21;
const FILES_A_FOLDER = 10;

const bash = (command: string) => toolCalls([{ name: 'bash', input: { command } }]);

function addFiles({ home }: Served, count: number): void {
  for (let file = 0; file < count; file++) {
    const folder = Math.floor(file / FILES_A_FOLDER);
    const path = join(home, 'users/me/agents/main/workspace/data', String(folder % 40), String(folder));
    mkdirSync(path, { recursive: true });
    writeFileSync(join(path, `record-${file}.json`), JSON.stringify({ file, text: 'x'.repeat(2000) }));
  }
}

async function sample(model: InstantModel, files: number) {
  const server = await serve(model);
  try {
    await server.turn('Hello');
    addFiles(server, files);
    const first = await server.turn(bash(`python3 -c 'print(6 * 7)'`));
    if (!model.last?.includes('42'))
      throw new Error(`This needs the real sandbox, with Python. ${model.last}`);
    const [plain, running]: [number[], number[]] = [[], []];
    for (let pair = 0; pair < PAIRS; pair++) {
      plain.push(await server.turn(`What about errand ${pair}?`));
      // A file changes between any two commands, as one does in real use.
      await server.call('/v1/agents/main/files/state.json', { method: 'PUT', body: String(pair) });
      running.push(await server.turn(bash('python3 -c pass')));
    }
    return {
      'First command, ms': Math.round(first),
      'Turn with no command, ms': Math.round(median(plain)),
      'With `python3 -c pass`, ms': Math.round(median(running)),
      'Added, ms': Math.round(median(running) - median(plain)),
    };
  } finally {
    await server.stop();
  }
}

/** What a command adds to a turn. That includes the second call of the model, which reads its result. */
export async function measurePrograms(model: InstantModel): Promise<void> {
  console.table({ 'A new agent': await sample(model, 0), '14,000 files': await sample(model, 14_000) });
}

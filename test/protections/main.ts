// Takes out each protection in turn, and fails unless its test then fails. Arguments pick rows by their failure.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { pMapIterable } from 'p-map';
import { z } from 'zod';
import { CHOSEN, type Mutation, mutated } from './mutation.ts';
import { MUTATIONS } from './table.ts';

const Result = z.object({ fullName: z.string(), status: z.string(), failureMessages: z.array(z.string()) });
type Result = z.infer<typeof Result>;
const Report = z.object({ testResults: z.array(z.object({ assertionResults: z.array(Result) })) });

/**
 * A mutation that breaks the code, or hangs it, says nothing about the protection. Vitest's report gives a timeout as
 * STACK_TRACE_ERROR.
 */
const BROKEN = /^(ReferenceError|SyntaxError|Error: (Test timed out|STACK_TRACE_ERROR))/;
const MAX_TEST_MS = 3 * 60_000;
const MAX_RUN_MS = 10 * 60_000;
const AT_ONCE = Math.min(4, availableParallelism());

/** The results of the tests that these rows name, with one mutation or none. */
async function runTests(rows: Mutation[], mutation?: Mutation): Promise<Result[]> {
  const folder = mkdtempSync(join(tmpdir(), 'wakeful-protections-'));
  const output = join(folder, 'report.json');
  const names = rows.map(({ testName }) => testName.replace(/[^\w\s]/g, '\\$&')).join('|');
  const command = [
    ...['node_modules/vitest/vitest.mjs', 'run', ...new Set(rows.map(({ testFile }) => testFile))],
    ...[
      '--config',
      'test/protections/vitest.config.ts',
      '--root',
      '.',
      '--project',
      'local',
      '--project',
      'slow',
    ],
    ...['--testTimeout', String(MAX_TEST_MS)],
    ...(mutation ? ['--maxWorkers', '1', '--bail', '1'] : []),
    ...['--reporter', 'json', '--outputFile', output, '-t', names],
  ];
  const env = { ...process.env, [CHOSEN]: String(mutation ? MUTATIONS.indexOf(mutation) : -1) };
  try {
    const stdio = ['ignore', 'ignore', 'inherit'];
    await once(spawn(process.execPath, command, { env, stdio, timeout: MAX_RUN_MS }), 'exit');
    if (!existsSync(output)) return [];
    const { testResults } = Report.parse(JSON.parse(readFileSync(output, 'utf8')));
    return testResults.flatMap(({ assertionResults }) => assertionResults);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Says why a row no longer fits the source, if it does not. */
function misfitOf(row: Mutation): string | undefined {
  try {
    mutated(readFileSync(row.file, 'utf8'), row);
    return undefined;
  } catch (error) {
    return error.message;
  }
}

async function tryRemoving(row: Mutation, intact: Result[]): Promise<{ caught: boolean; why: string }> {
  const misfit = misfitOf(row);
  if (misfit) return { caught: false, why: misfit };
  const before = intact.filter(({ fullName }) => fullName.includes(row.testName));
  if (before.length === 0) return { caught: false, why: `No test is named "${row.testName}".` };
  const unsound = before.find(({ status }) => status !== 'passed');
  if (unsound)
    return { caught: false, why: `It fails with the protection in place. ${unsound.failureMessages[0]}` };
  const after = await runTests([row], row);
  const [message] = after.flatMap(({ failureMessages }) => failureMessages);
  if (message) return { caught: !BROKEN.test(message), why: message.split('\n')[0]?.slice(0, 100) ?? '' };
  const ran = after.some(({ status }) => status === 'passed');
  return { caught: false, why: ran ? 'The test still passes.' : 'The changed file does not load, or hangs.' };
}

const words = process.argv.slice(2);
const rows = MUTATIONS.filter(
  ({ failure }) => words.length === 0 || words.some((one) => failure.includes(one)),
);
if (rows.length === 0) throw new Error(`No failure is described with ${words.join(' or ')}.`);

const intact = await runTests(rows);
const outcomes = pMapIterable(rows, async (row) => ({ row, ...(await tryRemoving(row, intact)) }), {
  concurrency: AT_ONCE,
  backpressure: Number.POSITIVE_INFINITY,
});
let missed = 0;
for await (const { row, caught, why } of outcomes) {
  if (!caught) missed++;
  console.log(`${caught ? 'caught' : 'MISSED'}  ${row.failure}\n        ${why}`);
}
console.log(`\n${rows.length - missed} of ${rows.length} removals made a test fail.`);
process.exitCode = missed > 0 ? 1 : 0;

// Runs the tests that CI leaves out, and goes on after a failure. Arguments pick parts, such as `test:api`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** The npm scripts of one stage run together, because each of them keeps only one core busy. */
const STAGES = [['test:api', 'test:package'], ['test:eval'], ['test:protections'], ['test:aws:rest']];

interface PartResult {
  part: string;
  passed: boolean;
  ms: number;
}

async function runPart(part: string): Promise<PartResult> {
  const started = performance.now();
  const child = spawn('npm', ['run', '--silent', part], { stdio: ['ignore', 'pipe', 'pipe'] });
  for (const output of [child.stdout, child.stderr])
    createInterface(output).on('line', (line) => console.log(`[${part}] ${line}`));
  const [code] = await once(child, 'close');
  return { part, passed: code === 0, ms: performance.now() - started };
}

function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

const parts = STAGES.flat();
const chosen = process.argv.length > 2 ? process.argv.slice(2) : parts;
const unknown = chosen.find((part) => !parts.includes(part));
if (unknown !== undefined) {
  console.error(`There is no part "${unknown}". The parts are ${parts.join(', ')}.`);
  process.exit(2);
}

const results: PartResult[] = [];
for (const stage of STAGES)
  results.push(...(await Promise.all(stage.filter((part) => chosen.includes(part)).map(runPart))));

console.log();
for (const { part, passed, ms } of results)
  console.log(`${passed ? 'passed' : 'FAILED'}  ${part.padEnd(18)}${duration(ms)}`);
const failed = results.filter(({ passed }) => !passed).length;
console.log(
  `\n${results.length - failed} of ${results.length} parts passed in ${duration(performance.now())}.`,
);
process.exitCode = failed > 0 ? 1 : 0;

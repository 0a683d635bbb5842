import { Command, InvalidArgumentError } from 'commander';
import { readSettings } from '../lib/core/runs/settings.ts';
import { messageOf } from '../lib/platform/fault.ts';
import { play, type Result } from './play.ts';
import type { Scenario } from './scenario.ts';
import { SCENARIOS } from './scenarios/all.ts';

const DEFAULT_CAP_USD = 3;
const NAME_CHARS = Math.max(...SCENARIOS.map(({ name }) => name.length));

const dollars = (usd: number) => `$${usd.toFixed(4)}`;

function readCap(text: string): number {
  if (Number.isFinite(Number(text)) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number of dollars, over 0.');
}

function pick(words: string[]): Scenario[] {
  const unknown = words.find((word) => !SCENARIOS.some(({ name }) => name.startsWith(word)));
  if (unknown) throw new Error(`No scenario's name starts with "${unknown}". --list shows them.`);
  return SCENARIOS.filter(({ name }) => words.length === 0 || words.some((word) => name.startsWith(word)));
}

function announce(capUsd: number): void {
  if (!process.env.ANTHROPIC_API_KEY)
    throw new Error('The eval calls a real model, so it needs ANTHROPIC_API_KEY. See docs/models.md.');
  const { model, smallModel, prices } = readSettings(process.env);
  console.log(`Model ${model}, small model ${smallModel}, cap $${capUsd}.`);
  for (const name of new Set([model, smallModel]))
    if (!prices[name])
      console.log(`${name} has no price, so it is charged as the dearest. Set WAKEFUL_PRICES.`);
  console.log();
}

/** Whether all of them passed. */
async function playAll(scenarios: Scenario[], capUsd: number): Promise<boolean> {
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopping.abort());
  const results: Result[] = [];
  let spent = 0;
  for (const scenario of scenarios) {
    const result = await play(scenario, capUsd - spent, stopping.signal);
    const { verdict, costUsd, calls, reason, isLast } = result;
    results.push(result);
    spent += costUsd;
    const cells = [verdict.padEnd(8), scenario.name.padEnd(NAME_CHARS), dollars(costUsd)];
    console.log([...cells, `${String(calls).padStart(2)} calls`, reason].join('  ').trimEnd());
    if (isLast || spent >= capUsd || stopping.signal.aborted) break;
  }
  const count = (wanted: Result['verdict']) => results.filter(({ verdict }) => verdict === wanted).length;
  const [passed, failed] = [count('pass'), count('fail')];
  const rest = scenarios.length - passed - failed;
  console.log(
    `\n${passed} passed, ${failed} failed, ${rest} not judged. Spent ${dollars(spent)} of $${capUsd}.`,
  );
  return passed === scenarios.length;
}

await new Command('npm run eval --')
  .description('Score a model on everyday scenarios. It spends money.')
  .argument('[scenarios...]', 'names, or their starts, such as "recall"')
  .option('--max-usd <dollars>', 'the most to spend on all of them', readCap, DEFAULT_CAP_USD)
  .option('--list', 'name the scenarios, and run none')
  .action(async (words: string[], { maxUsd, list }: { maxUsd: number; list?: true }) => {
    const scenarios = pick(words);
    if (list) return console.log(scenarios.map(({ name }) => name).join('\n'));
    announce(maxUsd);
    process.exitCode = (await playAll(scenarios, maxUsd)) ? 0 : 1;
  })
  .parseAsync()
  .catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  });

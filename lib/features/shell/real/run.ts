import { requireAgent } from '../../../core/accounts/agents.ts';
import { readProfile } from '../../../core/accounts/profile.ts';
import { bookSandboxTime, readSandboxTime } from '../../../core/budget/sandbox-time.ts';
import { SECOND } from '../../../platform/clock.ts';
import { BOUNDS } from '../../../platform/sandbox/bounds.ts';
import { RunnerClient, RunnerLost } from '../../../platform/sandbox/runner-client.ts';
import { SandboxUnavailable } from '../../../platform/sandbox/sandbox.ts';
import { ports } from '../../../platform/user-scope.ts';
import { type Execution, interrupted, type Job, notKept, stopped } from '../execution.ts';
import { COMMANDS } from '../programs.ts';
import { indexVariables, ShellSettings } from '../settings.ts';
import { describeExcess } from './excess.ts';
import { homeLinks } from './home-links.ts';
import { keepPackages, loadPackages } from './packages.ts';
import { foldersWithLabelledNames, sendChanges } from './sync.ts';

/** The runner keeps the time. This much later, the worker gives it up for lost. */
const GRACE_MS = 30 * SECOND;
/** This is how bash and env complain of a script that was saved on Windows. */
const CARRIAGE_RETURN = /\\r['’]|\^M|\r: |cannot execute: required file not found/;
const LINE_ENDS = `A script may have Windows line ends, which bash cannot read. \`sed -i 's/\\r$//' FILE\` mends that.`;
const LOST = 'The sandbox ended while the command ran, perhaps for lack of memory or disk.';

/** Runs a command in the real sandbox. Where that cannot be used, `otherwise` runs it, and the result says why. */
export async function runReal(job: Job, otherwise: (job: Job) => Promise<Execution>): Promise<Execution> {
  const { user, agent, settings } = job.context;
  const sandbox = ports.sandbox(user);
  if ('unavailable' in (await sandbox.offer())) return otherwise(job);
  const instead = async (why: string) => {
    const execution = await otherwise(job);
    return {
      ...execution,
      remarks: [...execution.remarks, `This ran in a simulated shell, with no Python or Node. ${why}`],
    };
  };

  const [time, record] = await Promise.all([readSandboxTime(user, settings), requireAgent(user, agent)]);
  const leftMs = (time.capSeconds - time.seconds) * SECOND;
  if (leftMs < SECOND)
    return instead(`The user's ${time.capSeconds} seconds a day of real programs are used up.`);
  try {
    const loan = await sandbox.borrow(agent, record.value.generation, job.signal);
    const started = performance.now();
    const breakOff = () => loan.stream.destroy();
    job.signal.addEventListener('abort', breakOff);
    let keep = false;
    try {
      job.signal.throwIfAborted();
      const { isSpoiled, ...execution } = await runOn(
        await RunnerClient.open(loan.stream),
        { ...job, timeoutMs: Math.min(job.timeoutMs, leftMs) },
        breakOff,
      );
      keep = !isSpoiled && !job.signal.aborted;
      return execution;
    } finally {
      job.signal.removeEventListener('abort', breakOff);
      await Promise.all([
        loan.end({ keep }),
        bookSandboxTime(user, agent, time.date, (performance.now() - started) / SECOND),
      ]);
    }
  } catch (error) {
    if (job.signal.aborted) return interrupted(job);
    if (error instanceof SandboxUnavailable) return instead(error.message);
    if (error instanceof RunnerLost) return stopped(LOST);
    throw error;
  }
}

async function runOn(
  runner: RunnerClient,
  job: Job,
  breakOff: () => void,
): Promise<Execution & { isSpoiled: boolean }> {
  const { context, network } = job;
  const settings = context.settings.of(ShellSettings);
  const [profile, watchedFolders, leftOut] = await Promise.all([
    readProfile(context.user),
    foldersWithLabelledNames(runner, job),
    sendChanges(runner, job),
  ]);
  const packages = await loadPackages(runner, job);
  const limits = { ms: job.timeoutMs, memoryMb: settings.memoryMb, processes: settings.processes };
  const command = {
    text: job.command,
    variables: { ...job.variables, ...indexVariables(settings), TZ: profile.timezone },
    ...{ links: [...job.view.links, ...homeLinks(job)], required: COMMANDS, watchedFolders, limits },
    outputChars: context.isWatch ? BOUNDS.watchedChars : undefined,
  };
  // Packages that a tainted command left are code that outside text had a hand in.
  const inherited = packages.areTainted ? (['script'] as const) : [];
  const watchdog = setTimeout(breakOff, limits.ms + GRACE_MS);
  const ran = await runner
    .run(command, ({ message, body }) =>
      network.answer({ ...message, body, opened: [...message.opened, ...inherited] }),
    )
    .finally(() => clearTimeout(watchdog));

  const sawLabelled = ran.opened.length > 0 || ran.listedWatchedFolder || packages.areTainted;
  const isClean =
    context.trust === 'trusted' && ran.opened.length === 0 && !network.answeredBy.has('service');
  const unkept =
    ran.packagesChanged && network.held.size === 0
      ? await keepPackages(runner, context, { ...packages, isClean })
      : [];
  const ending = ran.excess
    ? `[${describeExcess(ran.excess, limits)} Nothing was changed.]`
    : ran.exitCode === 0
      ? ''
      : `[Exit code ${ran.exitCode}.]`;
  return {
    isReal: true,
    isSpoiled: ran.excess !== undefined,
    // Progress meters and warnings are no part of a watch's result.
    output:
      context.isWatch && !ending ? ran.stdout : [ran.stdout, ran.stderr, ending].filter(Boolean).join('\n'),
    failed: ending !== '',
    writes: ran.changes.map(({ message: { path, deleted, etag, wasRead, addedFrom }, body }) => ({
      path,
      etag,
      wasRead,
      addedFrom,
      body: deleted ? undefined : body,
    })),
    sawLabelled,
    remarks: [
      ...leftOut,
      ...packages.remarks,
      ...unkept,
      ...notKept(ran.notKept),
      ...(ran.exitCode !== 0 && CARRIAGE_RETURN.test(ran.stderr) ? [LINE_ENDS] : []),
    ],
  };
}

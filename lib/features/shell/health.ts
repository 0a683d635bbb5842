import type { Diagnosis, HealthCheck } from '../../core/runs/health-check.ts';
import type { JobContext } from '../../core/runs/job.ts';
import { SECOND } from '../../platform/clock.ts';
import { RunnerClient } from '../../platform/sandbox/runner-client.ts';
import { ports } from '../../platform/user-scope.ts';

const SCRIPT = `if command -v python3 >/dev/null; then python3 -c 'print(6 * 7)'; else node -p '6 * 7'; fi`;

/** No runner is lent until the self-test has passed, so a script that runs shows both. */
export const sandboxCheck: HealthCheck = {
  name: 'sandbox',
  examine: { run: runScript, healthy: 'The sandbox has passed its self-test, and ran a script.' },
};

async function runScript({ user, agent, record, signal }: JobContext): Promise<Diagnosis[]> {
  const offer = await ports.sandbox(user).offer();
  if ('unavailable' in offer)
    return [
      {
        status: 'warning',
        message: 'The agent has only a simulated shell, with no Python or Node.',
        advice: offer.unavailable,
      },
    ];

  const loan = await ports.sandbox(user).borrow(agent, record.value.generation, signal);
  let keep = false;
  try {
    const command = {
      text: SCRIPT,
      variables: {},
      links: [],
      required: [],
      watchedFolders: [],
      limits: { ms: 30 * SECOND, memoryMb: 256, processes: 8 },
    };
    const runner = await RunnerClient.open(loan.stream);
    const { stdout, stderr, excess } = await runner.run(command, async () => ({
      status: 403,
      headers: [],
      body: Buffer.alloc(0),
    }));
    keep = stdout === '42\n' && !excess;
    return keep
      ? []
      : [{ status: 'error', message: `A script did not run in the sandbox. ${stderr}`.trim() }];
  } finally {
    await loan.end({ keep });
  }
}

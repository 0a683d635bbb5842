import { MINUTE } from '../clock.ts';
import type { Environment } from '../environment.ts';
import { fairLimit } from '../fair-limit.ts';
import { type LaunchedRunner, launchRunner } from '../sandbox/bubblewrap.ts';
import {
  type Loan,
  noSandbox,
  RUNNERS_PER_USER,
  type Sandbox,
  type SandboxOffer,
  type SandboxOwner,
  SandboxUnavailable,
} from '../sandbox/sandbox.ts';
import { selfTest } from '../sandbox/self-test.ts';
import { readSandboxSettings } from '../sandbox/settings.ts';

const MAX_AT_WORK = 8;
/** An idle runner holds its copy in memory, so only a few are kept, and not for long. */
const MAX_IDLE = 4;
const IDLE_MS = 10 * MINUTE;

const HOW_TO_GET_ONE =
  'Install bubblewrap 0.8 or later and openssl, allow user namespaces, and start the server again.';

export interface LocalSandbox extends Sandbox {
  close(): void;
}

interface Pooled extends LaunchedRunner {
  owner: SandboxOwner;
  /** Set while the runner is idle. */
  expiry?: NodeJS.Timeout;
}

let launchedAhead: LaunchedRunner | undefined;

/** Launches the self-test's runner before `start`, so that it boots while the server's code loads. */
export async function withRunnerAhead(environment: Environment, start: () => Promise<void>): Promise<void> {
  try {
    const { off, diskMb } = readSandboxSettings(environment);
    if (!off && process.platform === 'linux') launchedAhead = launchRunner({ diskMb });
  } catch {
    // The server meets the same failure as it starts, and explains it.
  }
  await start().finally(() => takeLaunched()?.kill());
}

function takeLaunched(): LaunchedRunner | undefined {
  const runner = launchedAhead;
  launchedAhead = undefined;
  return runner;
}

/** Runners under bubblewrap, if its self-test passes on this machine. The test's file is put in the data folder. */
export function localSandbox(environment: Environment, home: string): LocalSandbox {
  const { off, diskMb } = readSandboxSettings(environment);
  if (off || process.platform !== 'linux') {
    const reason = off
      ? 'WAKEFUL_SANDBOX is off.'
      : 'Real programs need Linux with bubblewrap. Run the server in a Linux virtual machine to have them.';
    return { ...noSandbox(reason), close: () => undefined };
  }
  return new RunnerPool(diskMb, home);
}

class RunnerPool implements LocalSandbox {
  readonly #diskMb: number;
  readonly #home: string;
  /** The runner that was used longest ago comes first. */
  readonly #runners = new Set<Pooled>();
  readonly #inTurn = fairLimit({ total: MAX_AT_WORK, each: RUNNERS_PER_USER });
  #offer: Promise<SandboxOffer> | undefined;

  constructor(diskMb: number, home: string) {
    this.#diskMb = diskMb;
    this.#home = home;
  }

  offer(): Promise<SandboxOffer> {
    this.#offer ??= selfTest({ diskMb: this.#diskMb, folder: this.#home, launched: takeLaunched() }).then(
      (offer) =>
        'toolset' in offer
          ? offer
          : {
              unavailable: `${offer.unavailable.includes('bwrap ENOENT') ? 'bubblewrap is not installed.' : offer.unavailable} ${HOW_TO_GET_ONE}`,
            },
    );
    return this.#offer;
  }

  async borrow(owner: SandboxOwner, signal: AbortSignal): Promise<Loan> {
    const offer = await this.offer();
    if ('unavailable' in offer) throw new SandboxUnavailable(offer.unavailable);
    signal.throwIfAborted();
    return new Promise((lend, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason), { once: true });
      // The user's turn among those who wait lasts until the loan ends.
      this.#inTurn(
        owner.user,
        async () => signal.aborted || new Promise<void>((done) => lend(this.#loanTo(owner, done))),
      ).catch(reject);
    });
  }

  async wipe({ user, agent }: Omit<SandboxOwner, 'generation'>): Promise<void> {
    const own = [...this.#runners].filter(({ owner }) => owner.user === user && owner.agent === agent);
    for (const runner of own) this.#end(runner);
    await Promise.all(own.map(({ ended }) => ended));
  }

  close(): void {
    for (const runner of this.#runners) this.#end(runner);
  }

  #loanTo(owner: SandboxOwner, done: () => void): Loan {
    const isOwn = ({ owner: { user, agent, generation } }: Pooled) =>
      user === owner.user && agent === owner.agent && generation === owner.generation;
    const runner = this.#idle().findLast(isOwn) ?? this.#launch(owner);
    clearTimeout(runner.expiry);
    runner.expiry = undefined;
    return {
      stream: runner.stream,
      end: async ({ keep }) => {
        if (keep && this.#runners.delete(runner)) this.#rest(runner);
        else this.#end(runner);
        done();
      },
    };
  }

  #launch(owner: SandboxOwner): Pooled {
    const runner = { ...launchRunner({ diskMb: this.#diskMb }), owner };
    this.#runners.add(runner);
    void runner.ended.then(() => this.#end(runner));
    return runner;
  }

  #rest(runner: Pooled): void {
    runner.expiry = setTimeout(() => this.#end(runner), IDLE_MS).unref();
    this.#runners.add(runner);
    for (const oldest of this.#idle().slice(0, -MAX_IDLE)) this.#end(oldest);
  }

  #idle(): Pooled[] {
    return [...this.#runners].filter(({ expiry }) => expiry);
  }

  #end(runner: Pooled): void {
    clearTimeout(runner.expiry);
    this.#runners.delete(runner);
    runner.kill();
  }
}

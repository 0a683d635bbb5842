import { createRequire } from 'node:module';
import type { TransferListItem } from 'node:worker_threads';
import type { Piscina } from 'piscina';
import { SECOND, withDeadline } from './clock.ts';
import { fairLimit } from './fair-limit.ts';
import { Fault, type FaultCode, systemCodeOf } from './fault.ts';
import { giveWay } from './give-way.ts';

const THREADS = 8;
const THREADS_PER_USER = 2;
const HEAP_MB = 768;

/** By default each thread keeps up to 48 MB of short-lived garbage. */
export const YOUNG_HEAP_MB = 6;
const IDLE_MS = 20 * SECOND;

/** Work on less text than this is over in a few milliseconds, sooner than a thread could start. */
const SMALL_CHARS = 32_000;
const NEVER = new AbortController().signal;

/** Work whose cost depends on its input. It must be among a feature's `threadTasks`. */
export interface ThreadTask<Input, Output> {
  name: string;
  /** The words that begin the error message when the task is stopped, such as "Reading the page". */
  activity: string;
  /** The task's time limit, counted from when it gets a thread. */
  deadlineMs: number;
  /**
   * Measures the input in characters or bytes, for a task whose cost is proportional to that. A small input
   * is handled on the calling thread.
   */
  size?(input: Input): number;
  /** The input and output are copied as by `structuredClone`, so a Buffer arrives as a Uint8Array. */
  run(input: Input): Output | Promise<Output>;
}

export interface ThreadOptions {
  signal?: AbortSignal;
  /** Parts of the input, such as a MessagePort, that move to the thread. */
  transfer?: TransferListItem[];
}

interface Request {
  name: string;
  input: unknown;
}

/** A copied error loses its class and its code, so a fault travels as a value. */
type Answer<Output> = { output: Output } | { fault: { code: FaultCode; message: string } };

const inTurn = fairLimit({ total: THREADS, each: THREADS_PER_USER });
let pool: Promise<Piscina> | undefined;

/**
 * Runs a task in a worker thread. Past the task's deadline or memory, the thread is ended and this throws a
 * `too_large` fault. If the signal aborts, the thread is ended and this throws an `AbortError`.
 */
export async function inThread<Input, Output>(
  user: { id: string },
  task: ThreadTask<Input, Output>,
  input: Input,
  { signal: parent = NEVER, transfer }: ThreadOptions = {},
): Promise<Output> {
  if (task.size && task.size(input) < SMALL_CHARS) return giveWay().then(() => task.run(input));

  const tooLarge = (excess: string) =>
    new Fault('too_large', `${task.activity} took more than ${excess}, and was stopped.`);
  return inTurn(user.id, async () => {
    pool ??= openPool();
    const threads = await pool;
    const answer = await withDeadline(parent, task.deadlineMs, (signal): Promise<Answer<Output>> => {
      const request: Request = { name: task.name, input };
      return threads.run(request, { signal, transferList: transfer }).catch((error: unknown) => {
        if (signal.aborted && !parent.aborted) throw tooLarge(`${task.deadlineMs / SECOND} seconds`);
        throw systemCodeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY'
          ? tooLarge(`${HEAP_MB} MB of memory`)
          : error;
      });
    });
    if ('fault' in answer) throw new Fault(answer.fault.code, answer.fault.message);
    return answer.output;
  });
}

/** Makes the function that a worker thread exports. */
export function serveTasks(tasks: ThreadTask<unknown, unknown>[]) {
  return async ({ name, input }: Request): Promise<Answer<unknown>> => {
    const task = tasks.find((one) => one.name === name);
    if (!task) throw new Error(`The task "${name}" is not among any feature's threadTasks.`);
    try {
      return { output: await task.run(input) };
    } catch (error) {
      if (error instanceof Fault) return { fault: { code: error.code, message: error.message } };
      throw error;
    }
  };
}

async function openPool(): Promise<Piscina> {
  const { Piscina } = await import('piscina');
  return new Piscina({
    filename: createRequire(import.meta.url).resolve('#worker-thread'),
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: IDLE_MS,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB, maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    execArgv: [],
    recordTiming: false,
  });
}

import { errorFields, type Log } from '../../log.ts';
import type { MachineList } from './machine-list.ts';
import { isHeldBy, LEASE_MS, leased, type Machine } from './machines.ts';

/** One worker's hold on a machine. It renews itself until it is released. */
export class MachineLease {
  /** The machine as it was when it was claimed. */
  readonly machine: Machine;
  readonly #list: MachineList;
  readonly #holder: string;
  readonly #log: Log;
  readonly #lost = new AbortController();
  readonly #renewals: NodeJS.Timeout;

  constructor(list: MachineList, machine: Machine, holder: string, log: Log) {
    this.machine = machine;
    this.#list = list;
    this.#holder = holder;
    this.#log = log;
    this.#renewals = setInterval(() => this.renew().catch(this.#warn), LEASE_MS / 3).unref();
  }

  /** Whether this claim put the machine on the list. */
  get isNew(): boolean {
    return this.machine.token === this.#holder;
  }

  /** Aborts once the machine is found to have been wiped, or taken by another worker. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** Returns whether the machine is still held. */
  async renew(change: Pick<Machine, 'address'> = {}): Promise<boolean> {
    const machines = await this.#list.changeWhere(this.#isHeld, (machine, now) =>
      leased({ ...machine, ...change }, this.#holder, now),
    );
    if (!machines.some(this.#isHeld)) this.#lost.abort();
    return !this.lost.aborted;
  }

  /** Returns the user's machines. It never fails, because a lease that is not released runs out. */
  async release({ retire }: { retire: boolean }): Promise<Machine[]> {
    clearInterval(this.#renewals);
    const releasing = this.#list.change((machines, usedAt) => {
      if (!machines.some(this.#isHeld)) this.#lost.abort();
      return machines.map((one) =>
        this.#isHeld(one) ? { ...one, usedAt, lease: undefined, retired: retire } : one,
      );
    });
    return (await releasing.catch(this.#warn)) ?? [];
  }

  readonly #isHeld = (machine: Machine) => isHeldBy(machine, this.#holder);

  readonly #warn = (error: unknown): undefined => {
    this.#log('warn', 'microvm.lease_failed', errorFields(error));
  };
}

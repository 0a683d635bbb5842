import type { LambdaMicrovmsClientConfig } from '@aws-sdk/client-lambda-microvms';
import { type Clock, MINUTE, pause, SECOND } from '../../clock.ts';
import { derivedId, randomId } from '../../ids.ts';
import { errorFields, type Log } from '../../log.ts';
import { type Loan, type SandboxOwner, SandboxUnavailable } from '../../sandbox/sandbox.ts';
import type { Table } from '../../table.ts';
import { type Connection, knock } from './door-client.ts';
import { MachineLease } from './machine-lease.ts';
import { MachineList } from './machine-list.ts';
import { isHeldBy, type Machine, withClaim } from './machines.ts';
import { MicrovmApi, type MicrovmTarget } from './microvm-api.ts';

/** How often a borrower looks again while its user has as many machines at work as they may. */
const QUEUE_POLL_MS = SECOND;

/** Lambda's endpoint answers 502 while a machine starts, so the way to wait for one is to knock again. */
const START_MS = MINUTE;

/** A warm machine that does not answer in this time is replaced. */
const RESUME_MS = 10 * SECOND;

export interface PoolParts {
  table: Table;
  clock: Clock;
  log: Log;
  config: LambdaMicrovmsClientConfig;
  target: MicrovmTarget;
}

/** Lends Lambda MicroVMs. It keeps nothing in memory: whichever worker comes next finds them in the table. */
export class MicrovmPool {
  readonly #parts: PoolParts;
  readonly #api: MicrovmApi;

  constructor(parts: PoolParts) {
    this.#parts = parts;
    this.#api = new MicrovmApi(parts.config, parts.target);
  }

  async borrow(owner: SandboxOwner, signal: AbortSignal): Promise<Loan> {
    const log: Log = (level, event, fields) =>
      this.#parts.log(level, event, { user: owner.user, agent: owner.agent, ...fields });
    const list = this.#listOf(owner.user);
    const tidy = (machines: Machine[]) =>
      this.#endRetired(list, machines).catch((error: unknown) =>
        log('warn', 'microvm.left', errorFields(error)),
      );

    for (;;) {
      const { lease, machines } = await this.#claim(list, owner, signal, log);
      try {
        await tidy(machines);
        return loanOf(await this.#connect(lease, signal, log), lease, tidy);
      } catch (error) {
        // After an outage or a cancellation the machine may be sound, and its token finds it again.
        const isUnsound = error instanceof SandboxUnavailable;
        await tidy(await lease.release({ retire: isUnsound }));
        if (!isUnsound) throw error;
        const isReplaced = !lease.isNew && !lease.lost.aborted;
        log(isReplaced || lease.lost.aborted ? 'info' : 'error', 'microvm.unusable', errorFields(error));
        if (!isReplaced) throw error;
      }
    }
  }

  async wipe({ user, agent }: Omit<SandboxOwner, 'generation'>): Promise<void> {
    const list = this.#listOf(user);
    const isTheAgents = (machine: Machine) => machine.agent === derivedId(user, agent);
    const machines = await list.changeWhere(isTheAgents, (machine) => ({ ...machine, retired: true }));
    await this.#endRetired(list, machines.filter(isTheAgents));
  }

  #listOf(user: string): MachineList {
    return new MachineList(this.#parts.table, this.#parts.clock, user);
  }

  async #claim(list: MachineList, { user, agent, generation }: SandboxOwner, signal: AbortSignal, log: Log) {
    const claim = {
      agent: derivedId(user, agent),
      // A deployment changes the target, and its workers then use no machine with the older runner.
      key: derivedId(user, agent, generation, ...Object.values(this.#parts.target)),
      holder: randomId(),
    };
    for (; ; await pause(QUEUE_POLL_MS, signal)) {
      signal.throwIfAborted();
      const machines = await list.change((before, now) => withClaim(before, { ...claim, now }));
      const machine = machines.find((one) => isHeldBy(one, claim.holder));
      if (machine) return { lease: new MachineLease(list, machine, claim.holder, log), machines };
    }
  }

  async #connect(lease: MachineLease, signal: AbortSignal, log: Log): Promise<Connection> {
    const started = performance.now();
    const elapsed = () => Math.round(performance.now() - started);
    const { key, address: known } = lease.machine;
    const { id, endpoint } = known ?? (await this.#start(lease));

    let authToken: string | undefined;
    for (let waitMs = 100; ; waitMs = Math.min(2 * waitMs, 2 * SECOND)) {
      signal.throwIfAborted();
      authToken ??= await this.#api.authToken(id);
      signal.throwIfAborted();
      const greeting = authToken ? await knock({ endpoint, key, authToken }, signal) : undefined;
      if (greeting?.kind === 'ready') {
        log('info', 'microvm.lent', { microvm: id, warm: known !== undefined, ms: elapsed() });
        return greeting.connection;
      }
      if (greeting?.kind === 'refused')
        throw new SandboxUnavailable(`The sandbox's machine cannot be used. ${greeting.reason}`);

      signal.throwIfAborted();
      const end = await this.#api.endOf(id);
      if (typeof end === 'object') throw new SandboxUnavailable(`The sandbox's machine ended. ${end.reason}`);
      if ((known && end === 'unknown') || elapsed() > (known ? RESUME_MS : START_MS))
        throw new SandboxUnavailable("The sandbox's machine did not answer.", { cause: greeting?.detail });
      await pause(waitMs, signal);
    }
  }

  async #start(lease: MachineLease): Promise<{ id: string; endpoint: string }> {
    const address = await this.#api.run(lease.machine.token);
    if (await lease.renew({ address })) return address;
    await this.#api.terminate(address.id);
    throw new SandboxUnavailable('The sandbox was wiped while it was starting.');
  }

  /** A machine with no address holds nothing. If it was started at all, its idle policy ends it. */
  async #endRetired(list: MachineList, machines: Machine[]): Promise<void> {
    const retired = machines.filter((machine) => machine.retired);
    if (retired.length === 0) return;
    await Promise.all(retired.map(({ address }) => address && this.#api.terminate(address.id)));
    await list.change((all) => all.filter(({ token }) => !retired.some((one) => one.token === token)));
  }
}

function loanOf(
  connection: Connection,
  lease: MachineLease,
  tidy: (machines: Machine[]) => Promise<void>,
): Loan {
  const cut = () => void connection.close({ keep: false });
  if (lease.lost.aborted) cut();
  lease.lost.addEventListener('abort', cut);

  let ending: Promise<void> | undefined;
  const end = async (options: { keep: boolean }) => {
    // Without the door's word that the runner is idle or dead, the whole machine is ended.
    const confirmed = await connection.close(options);
    await tidy(await lease.release({ retire: !confirmed }));
  };
  return {
    stream: connection.stream,
    end(options) {
      ending ??= end(options);
      return ending;
    },
  };
}

import { z } from 'zod';
import { type Clock, HOUR } from '../../clock.ts';
import { derivedId, randomId } from '../../ids.ts';
import { CONTENDED, untilUncontended } from '../../records.ts';
import type { Table } from '../../table.ts';
import { LIFETIME_MS, Machine } from './machines.ts';

const KEY = 'machines';

/**
 * One user's machines, in one row, so that every worker's claim is judged against them all. The row is outside the
 * user's partition: a restore must not bring back an old list, and an export has no use for it. It holds only hashes
 * and Lambda's ids, and goes with the last machine.
 */
export class MachineList {
  readonly #table: Table;
  readonly #clock: Clock;
  readonly #partition: string;

  constructor(table: Table, clock: Clock, user: string) {
    this.#table = table;
    this.#clock = clock;
    this.#partition = `microvms/${derivedId(user)}`;
  }

  /** Applies a pure function to the list, and returns what is then stored. */
  change(update: (machines: Machine[], now: number) => Machine[]): Promise<Machine[]> {
    return untilUncontended(async () => {
      const row = await this.#table.get(this.#partition, KEY);
      const before = row?.data ?? '[]';
      const now = this.#clock.now();
      const machines = update(z.array(Machine).parse(JSON.parse(before)), now);
      const data = JSON.stringify(machines);
      if (data === before) return machines;

      const expect = row ? { version: row.version } : 'absent';
      const next = { key: KEY, version: randomId(), data, expiresAt: now + LIFETIME_MS + HOUR };
      const { ok } = await this.#table.transact(this.#partition, [
        machines.length > 0 ? { kind: 'put', row: next, expect } : { kind: 'delete', key: KEY, expect },
      ]);
      return ok ? machines : CONTENDED;
    });
  }

  /** Changes the machines that match, and returns the whole list. */
  changeWhere(
    matches: (machine: Machine) => boolean,
    update: (machine: Machine, now: number) => Machine,
  ): Promise<Machine[]> {
    return this.change((machines, now) => machines.map((one) => (matches(one) ? update(one, now) : one)));
  }
}

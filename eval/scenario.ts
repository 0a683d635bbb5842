import type { Owner } from './owner.ts';
import type { Site } from './site.ts';

/** A Monday, at 09:00 in the owner's zone. The clocks there change on the next Sunday. */
export const START = '2026-03-02T14:00:00Z';
export const ZONE = 'America/New_York';

export interface Scenario {
  name: string;
  /** Passes unless it throws. Every scenario must need something that only the model can do. */
  play(owner: Owner, site: Site): Promise<void>;
}

/** The agent did not do what was wanted. Any other error says nothing about the model. */
export class Miss extends Error {}

export function must(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Miss(otherwise);
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > 160 ? `${text.slice(0, 160)}…` : text);
}

export function mustSay(reply: string, wanted: RegExp): void {
  must(wanted.test(reply), `The reply does not match ${wanted}: ${quoted(reply)}`);
}

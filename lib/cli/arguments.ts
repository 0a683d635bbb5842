import { InvalidArgumentError } from 'commander';

export function positive(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('It must be a positive number.');
}

export function filled(text: string): string {
  if (text.trim() !== '') return text;
  throw new InvalidArgumentError('It must not be empty.');
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Parses a duration such as `30m` into milliseconds. */
export function duration(text: string): number {
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?) ?([smhd])$/.exec(text) ?? [];
  if (count) return Math.round(Number(count) * (UNIT_MS[unit] ?? 0));
  throw new InvalidArgumentError('It must be a number and a unit, such as 30m, 2h or 1d.');
}

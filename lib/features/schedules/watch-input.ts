import { Fault } from '../../platform/fault.ts';
import type { Scrub } from '../../platform/record-policies.ts';
import type { Schedule, Watch } from './schedule.ts';

/** An approval can show this much whole. */
const MAX_INPUT_CHARS = 4000;

/** The model takes a watch away by giving an empty tool. */
export function watchOf({ tool, input = {} }: { tool: string; input?: Watch['input'] }): Watch | undefined {
  return tool === '' ? undefined : { tool, input };
}

/** Throws if the schedule could not have this watch, whatever tools its agent has. */
export function assertWatchFits({ watch, timing }: Schedule): void {
  if (watch && timing.kind === 'at')
    throw new Fault('invalid_request', 'watch: it goes with a schedule that repeats.');
  if (watch && JSON.stringify(watch.input).length > MAX_INPUT_CHARS)
    throw new Fault('invalid_request', `watch.input: it may be ${MAX_INPUT_CHARS} characters long, as JSON.`);
}

/** A schedule's text, with the command that it watches. Either may name scripts and programs. */
export function instructionOf({ text, watch }: Schedule): string {
  const command = watch?.input.command;
  return typeof command === 'string' ? `\`\`\`sh\n${command}\n\`\`\`\n\n${text}` : text;
}

export function isTouchedBy(watch: Watch, scrub: Scrub): boolean {
  // A preview lists what the scrubber finds, so it is shown every string.
  return stringsIn(watch.input).filter((text) => scrub(text) !== text).length > 0;
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.entries(value).flat().flatMap(stringsIn) : [];
}

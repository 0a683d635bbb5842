import { z } from 'zod';
import { Fault } from '../../platform/fault.ts';

export const ENDINGS = ['succeeded', 'failed', 'cancelled'] as const;
export type Ending = (typeof ENDINGS)[number];

export const Status = z.enum(['ready', 'running', 'blocked', 'reviewing', ...ENDINGS]);
export type Status = z.infer<typeof Status>;

/** The state machine. Every change of status, whoever makes it, is checked against this. */
const NEXT: Record<Status, Status[]> = {
  ready: ['running', 'blocked', 'reviewing', ...ENDINGS],
  running: ['ready', 'blocked', 'reviewing', ...ENDINGS],
  blocked: ['ready', 'reviewing', ...ENDINGS],
  reviewing: ['ready', ...ENDINGS],
  succeeded: [],
  failed: [],
  cancelled: [],
};

export function isEnding(status: Status): status is Ending {
  return NEXT[status].length === 0;
}

export function assertTransition(status: Status, to: Status): void {
  if (status === to || NEXT[status].includes(to)) return;
  const advice = isEnding(status)
    ? 'It has ended; make a new task.'
    : `It can become ${NEXT[status].join(', ')}.`;
  throw new Fault('illegal_transition', `The task is ${status}, and cannot become ${to}. ${advice}`);
}

import type { CallOptions, ModelRequest, ModelResult } from '../../model/model.ts';
import type { Write } from '../../platform/record-type.ts';
import type { AgentContext } from './contexts.ts';
import type { RunOrigin } from './origin.ts';

export interface Spender extends AgentContext {
  kind: string;
  background: boolean;
}

/**
 * Saves a call's result and books its cost. `save` commits the result with the given writes, and returns false, with
 * nothing saved, if one of their conditions fails. It is then called again with none.
 */
export type SaveWithSpending = (save: (spending: Write[]) => Promise<boolean>) => Promise<void>;

/** A caller that passes `onSpent` must use what it is given, or the call is not booked. */
export type MeteredCall = (
  request: ModelRequest,
  options: CallOptions & { onSpent?(saving: SaveWithSpending): void },
) => Promise<ModelResult>;

export interface MeteredModel {
  /** The model as the spender may call it. */
  model: MeteredCall;
  /** Starts reading the budget for a call that is about to be made, so that the call need not wait for it. */
  expectCall(): void;
}

/** The model, with its calls also booked to the schedule that the work is for, if there is one. */
export function chargedTo(origin: RunOrigin, model: MeteredCall): MeteredCall {
  const { replyTo, schedule, occurrence, budgetGroup } = origin;
  if (schedule === undefined) return model;
  const scheduled = { agent: replyTo.agent, schedule, occurrence, budgetGroup };
  return (request, options) => model(request, { ...options, scheduled });
}

/** Every model call passes the budget through this. */
export type Meter = (spender: Spender) => MeteredModel;

import type { Model } from '../../model/model.ts';
import type { AgentContext } from './contexts.ts';
import type { RunOrigin } from './origin.ts';

export interface Spender extends AgentContext {
  kind: string;
  background: boolean;
}

export interface MeteredModel {
  /** The model as the spender may call it. */
  model: Model;
  /** Starts reading the budget for a call that is about to be made, so that the call need not wait for it. */
  expectCall(): void;
}

/** The model, with its calls also booked to the schedule that the work is for, if there is one. */
export function chargedTo(origin: RunOrigin, model: Model): Model {
  const { replyTo, schedule, occurrence, budgetGroup } = origin;
  if (schedule === undefined) return model;
  const scheduled = { agent: replyTo.agent, schedule, occurrence, budgetGroup };
  return (request, options) => model(request, { ...options, scheduled });
}

/** Every model call passes the budget through this. */
export type Meter = (spender: Spender) => MeteredModel;

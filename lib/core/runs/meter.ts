import type { Model } from '../../model/model.ts';
import type { AgentContext } from './contexts.ts';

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

/** Every model call passes the budget through this. */
export type Meter = (spender: Spender) => MeteredModel;

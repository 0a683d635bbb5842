import type { ContentBlockParam, TextBlockParam, Tool } from '@anthropic-ai/sdk/resources/messages';
import type { Tokens } from './usage.ts';

export type Block = ContentBlockParam;
export type ModelMessage = { role: 'user'; content: Block[] } | { role: 'assistant'; content: Block[] };
export type ToolDefinition = Pick<Tool, 'name' | 'description' | 'input_schema'>;
export type Effort = 'low' | 'medium' | 'high' | 'xhigh' | 'max';

/** The model name that a run records when the offline stand-in answered. */
export const STAND_IN = 'offline-stand-in';

export interface ModelRequest {
  model: string;
  maxTokens: number;
  effort: Effort | undefined;
  system: TextBlockParam[];
  tools: ToolDefinition[];
  messages: ModelMessage[];
  /** The reply must be JSON of this shape. */
  schema?: Record<string, unknown>;
}

export interface ModelError {
  kind:
    | 'passing'
    | 'rate_limited'
    | 'key_refused'
    | 'billing'
    | 'over_budget'
    | 'unknown_model'
    | 'too_long'
    | 'stale_thinking'
    | 'malformed'
    | 'rejected';
  message: string;
  retryAfterMs?: number;
  /** With `over_budget`, the parameters of the notice that tells the user of the cap. */
  cap?: Record<string, string | number>;
}

/** A call never throws, and reports the tokens that it used however it ends. */
export type ModelResult = {
  tokens: Tokens;
  /** The model that answered, when it is not the one that was asked for. */
  answeredBy?: string;
} & (
  | { kind: 'reply'; content: Block[]; stopReason: string; refusalCategory?: string }
  | { kind: 'error'; error: ModelError }
  | { kind: 'aborted' }
);

/** One occurrence of a schedule, with all the work that it led to. */
export interface ScheduledWork {
  agent: string;
  schedule: string;
  occurrence: number | undefined;
  budgetGroup: string;
}

export interface CallOptions {
  signal: AbortSignal;
  /** The category that the call's cost is booked to, if that is not the kind of run that makes the call. */
  purpose?: string;
  /** The id of the run that makes the call, for the log. */
  run?: string;
  /** The call's cost is booked to this as well. */
  scheduled?: ScheduledWork;
  onText(text: string): void;
}

export type Model = (request: ModelRequest, options: CallOptions) => Promise<ModelResult>;

export function textOf(content: Block[]): string {
  return content.map((block) => (block.type === 'text' ? block.text : '')).join('');
}

export function toolCallsOf(content: Block[]) {
  return content.filter((block) => block.type === 'tool_use');
}

export type ToolCall = ReturnType<typeof toolCallsOf>[number];

export function isThinking(
  block: Block,
): block is Extract<Block, { type: 'thinking' | 'redacted_thinking' }> {
  return block.type === 'thinking' || block.type === 'redacted_thinking';
}

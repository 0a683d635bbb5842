import type { z } from 'zod';
import { type Model, type ModelError, textOf } from '../../model/model.ts';
import { replySchema } from '../../model/tool-schema.ts';
import { wellFormed } from '../../model/well-formed.ts';
import { MINUTE, withDeadline } from '../../platform/clock.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { scrubStrings } from '../../text/forgotten.ts';
import { Workspace } from '../workspace/workspace.ts';
import { readIntroduction } from './introduction.ts';
import type { Settings } from './settings.ts';

const MAX_CALL_MS = 2 * MINUTE;
const MAX_TOKENS = 8000;

export interface Caller {
  user: UserScope;
  agent: string;
  settings: Settings;
  model: Model;
  signal: AbortSignal;
}

export interface Question<T> {
  purpose: string;
  instructions: string;
  /** Material to work on. It is never the source of instructions. */
  input: string;
  answer: z.ZodType<T>;
  /** The user will read some of the answer, so the model is told their name and language. */
  forUser?: boolean;
}

export type Answer<T> = { ok: true; value: T } | { ok: false; reason: ModelError['kind'] | 'aborted' };

/** Makes one call to the small model, with no tools and no retry. No credential goes into it or comes out of it. */
export async function askSmallModel<T>(
  caller: Caller,
  { purpose, instructions, input, answer, forUser }: Question<T>,
): Promise<Answer<T>> {
  const { user, agent, settings } = caller;
  const about = forUser ? await readIntroduction(new Workspace(user, agent)) : '';
  const request = {
    model: settings.smallModel,
    maxTokens: MAX_TOKENS,
    effort: settings.effort && ('low' as const),
    system: [
      { type: 'text' as const, text: [instructions, withoutCredentials(about)].filter(Boolean).join('\n') },
    ],
    tools: [],
    messages: [
      { role: 'user' as const, content: [{ type: 'text' as const, text: withoutCredentials(input) }] },
    ],
    schema: replySchema(answer),
  };

  const result = await withDeadline(caller.signal, MAX_CALL_MS, (signal) =>
    caller.model(request, { signal, purpose, onText: () => undefined }),
  );
  const outcome: Answer<T> =
    result.kind === 'reply'
      ? parsed(result.stopReason === 'end_turn' ? textOf(result.content) : '', answer)
      : { ok: false, reason: result.kind === 'error' ? result.error.kind : 'aborted' };
  if (!outcome.ok) user.log('warn', 'small_model.failed', { agent, purpose, code: outcome.reason });
  return outcome;
}

/** A server that ignores the schema may still put the JSON inside prose or a fence. */
function parsed<T>(text: string, answer: z.ZodType<T>): Answer<T> {
  try {
    const json: unknown = JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
    return { ok: true, value: answer.parse(scrubStrings(wellFormed(json), withoutCredentials)) };
  } catch {
    return { ok: false, reason: 'malformed' };
  }
}

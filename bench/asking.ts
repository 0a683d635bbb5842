import { z } from 'zod';
import { MINUTE, pause } from '../lib/platform/clock.ts';
import type { Request } from '../test/support/model-rules.ts';
import { type Answer, ModelServer } from '../test/support/model-server.ts';
import { serve } from './served.ts';

const RECALLED = 'Recalled from your memory';

/** Earlier than any note of the data, so that a conversation can be played on its own dates. */
const START = '2020-01-01T00:00:00Z';

const Status = z.object({
  pending: z.number(),
  problems: z.array(z.string()),
  reranker: z.object({ state: z.string() }).nullish(),
});
const Run = z.object({ notices: z.array(z.object({ code: z.string() })).default([]) });

/** What the model was sent in one turn. */
export interface Shown {
  /** The note that recall attached to the message, with its heading and citations. It is empty if there was none. */
  recalled: string;
  /** Everything else in the request. */
  context: string;
  /** Recall failed or missed its deadline. */
  degraded: boolean;
}

export type Asker = Awaited<ReturnType<typeof startAsker>>;

/** A checkout's built server on a simulated clock, with a scripted model that tells what each turn was sent. */
export async function startAsker(checkout: string, environment: Record<string, string>) {
  const model = await new ModelServer().start();
  model.small = ({ output_config }) => ({ text: JSON.stringify(blank(output_config?.format?.schema)) });
  const own = { WAKEFUL_DEV_CLOCK: START, WAKEFUL_FALLBACK_MODEL: 'off', WAKEFUL_SANDBOX: 'off' };
  const server = await serve(model, { ...own, ...environment }, checkout);
  let [now, sessions] = [Date.parse(START), 0];

  const call = async (method: string, path: string, body?: string | object): Promise<unknown> => {
    const text = typeof body === 'object' ? JSON.stringify(body) : body;
    const response = await server.call(path, { method, body: text });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.json();
  };

  const pass = async (advanceMs: number) => {
    now += advanceMs;
    await call('POST', '/dev/clock', { advanceMs });
  };

  const turn = async (agent: string, session: string, text: string, answer: Answer): Promise<Shown> => {
    model.requests.length = model.smallRequests.length = 0;
    model.will(answer);
    const { notices } = Run.parse(
      await call('POST', `/v1/agents/${agent}/messages?wait=60`, { text, session }),
    );
    const [request] = model.requests;
    if (!request) throw new Error(`The model was not asked. ${model.rejections.join('\n')}`);
    return { ...shownIn(request), degraded: notices.some(({ code }) => code === 'search_degraded') };
  };

  // Spending is made up here, and a cap would stop the turns.
  await call('PATCH', '/v1/me', { dailyBudgetUsd: 1000 });

  return {
    call,
    pass,
    pid: server.pid,
    passUntil: (instant: number) => pass(Math.max(MINUTE, instant - now)),

    /** Makes an agent of these files, and waits until they are indexed and the reranker has loaded. */
    async load(agent: string, files: Record<string, string>): Promise<void> {
      await call('POST', '/v1/agents', { id: agent });
      for (const [path, text] of Object.entries(files))
        await call('PUT', `/v1/agents/${agent}/files/${path}`, text);
      for (;;) {
        await pass(MINUTE);
        await call('GET', `/v1/agents/${agent}/memory/search?q=Hello`);
        const status = Status.parse(await call('GET', `/v1/agents/${agent}/memory/status`));
        if (status.problems.length > 0) throw new Error(status.problems.join('\n'));
        if (status.reranker?.state === 'failed') throw new Error('The reranker did not load.');
        if (status.pending === 0 && status.reranker?.state !== 'loading') return;
        await pause(200);
      }
    },

    /** One exchange of the main session. */
    say: (agent: string, text: string, reply: string) => turn(agent, 'main', text, { text: reply }),

    /** Asks in a new session. The model refuses, which withdraws the message, so no later turn can recall it. */
    async askOnce(agent: string, text: string): Promise<Shown> {
      if (++sessions % 25 === 0) await pass(MINUTE);
      return turn(agent, `s${sessions}`, text, { stop: 'refusal' });
    },

    async stop(): Promise<void> {
      await server.stop();
      model.stop();
    },
  };
}

function shownIn({ system, messages }: Request): Omit<Shown, 'degraded'> {
  const textsOf = (blocks: Request['messages'][number]['content']) =>
    blocks.flatMap((block) => (block.type === 'text' ? block.text : []));
  const last = textsOf(messages.at(-1)?.content ?? []).join('\n');
  const [recalled = ''] = new RegExp(`${RECALLED}.*?(?=\n</wakeful>)`, 's').exec(last) ?? [];
  const earlier = messages.slice(0, -1).flatMap(({ content }) => textsOf(content));
  return { recalled, context: [...textsOf(system ?? []), ...earlier, last.replace(recalled, '')].join('\n') };
}

const Schema = z.object({
  type: z.unknown().optional(),
  properties: z.record(z.string(), z.unknown()).default({}),
});

/** The least answer of a shape. The small model notes no facts and its summaries say nothing, so they add no coverage. */
function blank(schema: unknown): unknown {
  const { type, properties } = Schema.parse(schema);
  if (type === 'object')
    return Object.fromEntries(Object.entries(properties).map(([name, part]) => [name, blank(part)]));
  return type === 'array' ? [] : type === 'string' ? 'None.' : null;
}

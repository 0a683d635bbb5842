import { z } from 'zod';
import { onOneLine } from '../../core/runs/call-in-words.ts';
import { defineTool, type InnerRun, refusal, type ToolResult } from '../../core/runs/tool.ts';
import { shortened } from '../../text/text.ts';
import { briefFor, MAX_QUESTION_CHARS } from './brief.ts';
import { paragraphs } from './page.ts';
import { listOfPages, webResultsIn } from './pages-read.ts';
import { canStartReader, FETCH, READER, RESEARCH, tally } from './reader.ts';
import { ownRefusal } from './tools.ts';

const MAX_READERS = 4;
const MAX_REPORT_CHARS = 12_000;
const MAX_LISTED_ADDRESS_CHARS = 1000;

const NO_READER = `The owner's settings rule out the reader. Use ${FETCH} for each page, if you have it.`;
const NO_BRIEF =
  'Not started. After outside text your question is not passed on, and there are no words of the user or pages to give instead. Search and fetch a result first.';
const REPLACED =
  "[You had read outside text, so the reader was not given your question. It had only the user's words in this turn, if any, and the pages already fetched.]";

export const webResearch = defineTool({
  name: RESEARCH,
  description:
    'Have a reader search, follow links through up to 30 pages, and report, with no approval. It knows only your question. Call it before other web tools: once you have read outside text, it gets the user’s words and the pages fetched instead.',
  input: z.object({
    question: z
      .string()
      .trim()
      .min(1)
      .max(MAX_QUESTION_CHARS)
      .describe('With any addresses to start from. Sites may learn it, so nothing private'),
  }),
  effect: 'read',
  output: 'untrusted',
  needs: async () => [{ capability: 'web', act: 'search', insteadOfAsking: NO_READER }],

  async inWords({ question }, context) {
    const asked = briefFor(question, context)?.question;
    const { say } = context.words;
    return {
      text: asked
        ? say('web.research', { question: onOneLine(asked, MAX_QUESTION_CHARS) })
        : say('web.followLinks'),
    };
  },

  async run({ question }, context) {
    const { user, runId, operation, trust } = context;
    const brief = briefFor(question, context);
    if (!(await canStartReader(context))) return ownRefusal(NO_READER);
    if (!brief) return ownRefusal(NO_BRIEF);
    if (!(await tally(user, `readers/${runId}`, operation, (all) => new Set(all).size <= MAX_READERS)))
      return ownRefusal(`Not started: one turn may use ${MAX_READERS} readers. Answer from what you have.`);

    return {
      stoppable: true,
      perform: async ({ runInside }) =>
        resultOf(await runInside(READER, brief.text), trust === 'trusted' ? '' : REPLACED),
    };
  },

  // The reader's run is stored, so performing the call again goes on from where that had got to.
  recover: async () => undefined,
});

/**
 * The pages are listed in the content, which keeps them live as links. They are not given as `sources`: a page could
 * then have the reader fetch an address for each letter, and the agent spell out a secret by fetching them again.
 */
function resultOf({ run, journal }: InnerRun, remark: string): ToolResult {
  const fetched = webResultsIn(journal).flatMap(({ tool, urls }) => (tool === FETCH ? urls.slice(-1) : []));
  const pages = listOfPages([...new Set(fetched)].filter(({ length }) => length <= MAX_LISTED_ADDRESS_CHARS));
  const report = run.status === 'succeeded' ? shortened(run.reply ?? '', MAX_REPORT_CHARS) : '';
  const failure = `It gave no report. ${run.error?.message ?? 'It was stopped, or ran out of time.'}`;
  const content = paragraphs(pages, remark, report ? `Its report:\n${report}` : failure);
  return { ...(report ? { content } : refusal(content)), sources: [], delegated: true };
}

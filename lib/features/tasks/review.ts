import { z } from 'zod';
import { defineJob, type JobContext } from '../../core/runs/job.ts';
import { chargedTo } from '../../core/runs/meter.ts';
import { askSmallModel } from '../../core/runs/small-model.ts';
import { leastTrusted, type Trust, trustOfLines } from '../../core/workspace/labels.ts';
import { Workspace } from '../../core/workspace/workspace.ts';
import { HOUR, MINUTE } from '../../platform/clock.ts';
import { isFileFault } from '../../platform/fault.ts';
import { put, remove, unchanged } from '../../platform/record-type.ts';
import { clipped, decodeText, shortened } from '../../text/text.ts';
import type { Card, ReviewVerdict } from './card.ts';
import { end, errorOf, ReviewRecord } from './endings.ts';
import { labelOf } from './labels.ts';
import { Ledger } from './ledger.ts';
import instructions from './prompts/review.md';
import { transact } from './transact.ts';
import { withNews } from './waits.ts';

const RETRY_DELAYS_MS = [MINUTE, 10 * MINUTE, 60 * MINUTE];
const MAX_FILES = 10;
const FILES_CHARS = 60_000;
const BY = 'review';

const Answer = z.object({
  checks: z.array(z.object({ criterion: z.number(), reason: z.string(), met: z.boolean() })),
});

type CriteriaChecks = { checks: ReviewVerdict['checks']; trust: Trust };

/** Reviews a result in a fresh context. A missing verdict, whatever the reason, never counts as a pass. */
export const reviewJob = defineJob(
  ReviewRecord,
  async (context, job) => {
    const { user, agent } = context;
    const { id, failures } = job.value;
    const card = (await Ledger.read(user, agent)).peek(id);
    if (card?.status !== 'reviewing')
      return void (await user.records.commit([remove(job.key, unchanged(job))]));

    const reviewed = await checkCriteria(context, card);
    if (context.signal.aborted && !reviewed) return undefined;
    if (reviewed === 'over_budget')
      return void (await user.records.commit([
        put(ReviewRecord, job.key, job.value, { expect: unchanged(job), dueAt: user.clock.now() + HOUR }),
      ]));
    const delay = RETRY_DELAYS_MS[failures];
    if (!reviewed && delay !== undefined) {
      const later = { expect: unchanged(job), dueAt: user.clock.now() + delay };
      return void (await user.records.commit([
        put(ReviewRecord, job.key, { ...job.value, failures: failures + 1 }, later),
      ]));
    }

    const { value: applied } = await transact(user, agent, async (ledger) => {
      const current = ledger.peek(id);
      const same =
        current?.status === 'reviewing' && JSON.stringify(termsOf(current)) === JSON.stringify(termsOf(card));
      if (!same) return false;
      ledger.also(remove(job.key));
      await applyVerdict(ledger, current, reviewed);
      return true;
    });
    return applied ? undefined : 'more';
  },
  { onRestart: true },
);

const termsOf = ({ result, criteria, verdicts }: Card) => [result, criteria, verdicts.length];

async function checkCriteria(
  context: JobContext,
  card: Card,
): Promise<CriteriaChecks | 'over_budget' | undefined> {
  const files = await filesOf(context, card);
  const caller = { ...context, model: chargedTo(card.origin, context.model) };
  const answer = await askSmallModel(caller, {
    purpose: 'review',
    forUser: true,
    instructions,
    input: [
      `<task>\n${card.title}\n${card.goal}\n</task>`,
      `<criteria>\n${card.criteria.map((criterion, index) => `${index + 1}. ${criterion}`).join('\n')}\n</criteria>`,
      `<result>\n${card.result ?? ''}\n</result>`,
      ...files.map(({ path, text }) => `<file path="${path}">\n${text}\n</file>`),
    ].join('\n\n'),
    answer: Answer,
  });
  if (!answer.ok) return answer.reason === 'over_budget' ? answer.reason : undefined;

  const checks = card.criteria.flatMap((criterion, index) => {
    const given = answer.value.checks.filter((check) => check.criterion === index + 1);
    const check = given.find(({ met }) => !met) ?? given[0];
    return check ? [{ criterion, met: check.met, reason: clipped(check.reason, 500) }] : [];
  });
  return checks.length > 0 && checks.length === card.criteria.length
    ? { checks, trust: leastTrusted(files.map(({ trust }) => trust)) }
    : undefined;
}

async function filesOf({ user, agent }: JobContext, { files, assignee }: Card) {
  const workspace = new Workspace(user, assignee ?? agent);
  const paths = files.slice(-MAX_FILES);
  const read = async (path: string) => {
    const file = await workspace
      .read(path)
      .catch((error: unknown) => (isFileFault(error) ? undefined : Promise.reject(error)));
    const text = file ? (decodeText(file.body)?.text ?? '[It is not text.]') : '[It is not there.]';
    return {
      path,
      text: shortened(text, Math.floor(FILES_CHARS / paths.length)),
      trust: trustOfLines(file?.untrusted ?? []),
    };
  };
  return Promise.all(paths.map(read));
}

async function applyVerdict(
  ledger: Ledger,
  before: Card,
  reviewed: CriteriaChecks | undefined,
): Promise<Card> {
  const failed = { status: 'failed' as const, by: BY, report: true };
  if (!reviewed)
    return end(ledger, before, { ...failed, error: await errorOf(ledger, 'review_unavailable') });

  const { checks } = reviewed;
  // The reviewer's reasons may repeat anything that it read.
  const written = leastTrusted([
    reviewed.trust,
    labelOf(before, 'title', 'goal', 'criteria', 'result', 'files'),
  ]);
  const missed = checks.filter(({ met }) => !met).map(({ criterion, reason }) => `- ${criterion}: ${reason}`);
  const round = before.verdicts.length + 1;
  const verdict = { round, passed: missed.length === 0, checks, at: ledger.user.clock.now() };
  const card = ledger.change(before, { verdicts: [...before.verdicts, verdict] }, BY, written);

  if (verdict.passed) return end(ledger, card, { status: 'succeeded', by: BY, report: true });
  if (round >= card.maxRounds) {
    const error = await errorOf(ledger, 'out_of_rounds', { round, missed: missed.join('\n') });
    return end(ledger, card, { ...failed, error, written });
  }
  const feedback = `Review ${round} of ${card.maxRounds} found that the result misses these. Mend that, and give the whole result again.\n${missed.join('\n')}`;
  return ledger.change(card, { status: 'ready', news: withNews(card, feedback) }, BY);
}

import { listAgents } from '../../core/accounts/agents.ts';
import { defineFeature } from '../../core/feature.ts';
import { noteModelHealth } from '../../core/runs/model-health.ts';
import { EXTRACTORS } from '../memory/index.ts';
import { briefing, subAgentBriefing } from './briefing.ts';
import { capture } from './capture.ts';
import { hearMessage } from './chat-answers.ts';
import { ReviewRecord } from './endings.ts';
import { forgetCards } from './forget-cards.ts';
import { Ledger } from './ledger.ts';
import { reviewJob } from './review.ts';
import { sentinelJob } from './sentinel.ts';
import { callSentinel, ReportRecord, readReport, SentinelRecord } from './sentinel-report.ts';
import { otherAgents } from './spawn-input.ts';
import { spawnTool } from './spawn-tool.ts';
import { CardRecord, ChangeRecord, LedgerRecord, PointerRecord } from './store.ts';
import { ledgerOf, noteActivity, refuseIfStopped, SUB_AGENT } from './sub-agent.ts';
import { TaskEvent, taskTool } from './task-tool.ts';
import { fileOutcome } from './turn-hooks.ts';
import { READY, WakeRecord, wakeEnded, wakeJob } from './wakes.ts';
import { cardIdOf } from './work.ts';

export { Card, END_OF_DAY, questionsOf } from './card.ts';
export { cardLine, labelOfAll } from './describe.ts';
export { byUrgency, Finding, findingsOf } from './findings.ts';
export { labelOf } from './labels.ts';
export { Ledger } from './ledger.ts';
export { otherAgents } from './spawn-input.ts';
export { transact } from './transact.ts';
export { readBlockers } from './waits.ts';
export { questionLine, titleOf, type Worded, waitInWords } from './wording.ts';

/** The task ledger, kept by code around each run, whatever the model does in it. */
export default defineFeature({
  name: 'tasks',
  dependsOn: ['inbox', 'memory'],
  tools: [taskTool, spawnTool],
  capabilities: ['tasks'],
  kinds: [SUB_AGENT, READY],
  jobs: [sentinelJob, reviewJob, wakeJob],
  records: [
    LedgerRecord,
    CardRecord,
    ChangeRecord,
    PointerRecord,
    ReviewRecord,
    ReportRecord,
    SentinelRecord,
    WakeRecord,
  ],
  events: [TaskEvent],
  provides: [EXTRACTORS.add(capture)],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),

  load: (context) =>
    Promise.all([
      ledgerOf(context),
      context.kind.briefed ? readReport(context.user, context.agent) : undefined,
      context.kind.briefed ? listAgents(context.user) : [],
    ]),

  async onWake(context, [ledger, report, agents]) {
    const own = cardIdOf(context);
    if (own) return { briefing: subAgentBriefing(ledger, own, context) };
    const answered = await hearMessage(ledger, context);
    const isBriefed = context.kind.briefed && !context.opening?.bare;
    return {
      ...answered,
      briefing: isBriefed ? [...briefing(ledger, report, context), otherAgents(agents, context.agent)] : [],
    };
  },

  beforeTool: (_, context) => refuseIfStopped(context),

  async afterTool(call, result, context) {
    // The task and spawn tools are about to change the ledger themselves.
    if (cardIdOf(context) && call.tool !== taskTool && call.tool !== spawnTool)
      await noteActivity(call, result, context);
    return undefined;
  },

  async afterRun(context) {
    const { user, agent, outcome } = context;
    const [health, ...writes] = await Promise.all([
      noteModelHealth(user, outcome),
      fileOutcome(context),
      wakeEnded(context),
    ]);
    return {
      writes: [...writes.flat(), ...health, ...(health.length > 0 ? [callSentinel(user, agent)] : [])],
    };
  },

  async onChange({ user, agent }) {
    const waits = (await Ledger.read(user, agent)).open.flatMap(({ blockedBy }) => blockedBy);
    if (waits.some(({ kind }) => kind === 'file' || kind === 'approval'))
      await user.records.commit([callSentinel(user, agent)]);
  },

  onForget: forgetCards,
});

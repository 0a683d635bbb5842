import { defineFeature } from '../../core/feature.ts';
import { summaryKey } from '../../core/runs/summaries.ts';
import { HANDOFF } from '../../core/workspace/memory-files.ts';
import { remove } from '../../platform/record-type.ts';
import { DreamRecord } from './dreaming/diary.ts';
import { DecidedRecord, dreamJob } from './dreaming/dream.ts';
import { scrubDreams, surveyDreams } from './dreaming/forget-dreams.ts';
import { DreamingRecord } from './dreaming/schedule.ts';
import { FlushedRecord, FlushRecord, flushedKey, flushJob, flushKey, flushNow } from './flush.ts';
import { NO_STANDING, withStanding } from './handoff.ts';
import { SummariseRecord, summariseKey, summaryJob } from './idle-summary.ts';
import { indexHealth } from './indexing/health.ts';
import { IndexStateRecord } from './indexing/index-state.ts';
import { indexer, reindex } from './indexing/indexer.ts';
import { eraseIndex } from './indexing/open-index.ts';
import { scrubIndex } from './indexing/scrub-index.ts';
import { RecallSettings } from './recall.ts';
import { RecalledEvent, RecalledRecord } from './recalled.ts';
import { SWITCH_NAMES } from './switches.ts';
import { memoryGet, memorySearch, sessionsSearch } from './tools.ts';
import { flushAndSummarise, loadMemory, rememberTurn, remind } from './turn-hooks.ts';
import { TurnLogRecord } from './turn-log.ts';

export { EXTRACTORS, type Extractor } from './extractor.ts';
export { FlushedRecord, flushedKey, skipFlush } from './flush.ts';
export type { Handling } from './handling.ts';
export { repairRequests, writeHandoffSection } from './handoff.ts';
export { INDEX_LEASE_MS } from './indexing/index-lease.ts';
export { listFiles } from './indexing/sources.ts';
export { openingNotes } from './opening-notes.ts';
export { MemorySwitches, switchesOf } from './switches.ts';

/** Long-term memory. Code recalls before each turn and records after it, whatever the model does in the turn. */
export default defineFeature({
  name: 'memory',
  dependsOn: ['files'],
  uses: ['embedder', 'reranker', 'indexFolder'],
  tools: [memorySearch, memoryGet, sessionsSearch],
  jobs: [indexer, flushJob, summaryJob, dreamJob],
  records: [
    FlushRecord,
    FlushedRecord,
    SummariseRecord,
    TurnLogRecord,
    RecalledRecord,
    IndexStateRecord,
    DreamRecord,
    DreamingRecord,
    DecidedRecord,
  ],
  checks: [indexHealth],
  events: [RecalledEvent],
  settings: RecallSettings,
  switches: SWITCH_NAMES,
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
  threadTasks: () => import('./threads.ts'),

  load: loadMemory,
  onWake: remind,
  afterRun: rememberTurn,
  onCompact: flushAndSummarise,
  onReset: async ({ user, ...ref }) => ({
    writes: [...(await flushNow(user, ref)), remove(summaryKey(ref))],
  }),

  previewForget: surveyDreams,

  async onForget({ user, agent, workspace, order }) {
    const { session } = order;
    if (session !== undefined && order.whole('session', session).goes)
      await user.records.commit([
        remove(flushKey({ agent, session })),
        remove(flushedKey({ agent, session })),
        remove(summariseKey({ agent, session })),
      ]);
    await scrubDreams(workspace, order);
  },

  // The handoff's summary may say the same in other words.
  afterScrubbing: (path, text) => (path === HANDOFF ? withStanding(text, NO_STANDING) : text),
  afterForget: scrubIndex,
  afterDeleteAgent: ({ user, agent }) => eraseIndex(user, agent),
  afterRestore: reindex,
});

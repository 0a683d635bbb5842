// The program of each worker thread. Whatever these modules import at their top is loaded when a thread starts.

import { pdfCheck } from './attachments/pdf.ts';
import { toolScoring } from './connectors/mcp/ranking.ts';
import { changeNeed } from './connectors/shell/change-needs.ts';
import { shellCommand } from './connectors/shell/command-task.ts';
import { contentCheck } from './connectors/web/content.ts';
import { pageConversion } from './connectors/web/markdown.ts';
import { scanning, scrubbing } from './erasure/file-tasks.ts';
import { fingerprinting } from './erasure/prints.ts';
import { findingCandidates, planningDream } from './memory/dreaming/thread-tasks.ts';
import { makingRows } from './memory/index/rows.ts';
import { appending } from './memory/note-lines.ts';
import { serveTasks } from './platform/threads.ts';
import { selecting } from './transplant/select.ts';
import { labelling } from './workspace/labels.ts';
import { diffing } from './workspace/unified-diff.ts';
import { rewriting } from './workspace/with-text.ts';

export default serveTasks([
  appending,
  changeNeed,
  contentCheck,
  diffing,
  findingCandidates,
  planningDream,
  fingerprinting,
  labelling,
  makingRows,
  pageConversion,
  pdfCheck,
  rewriting,
  scanning,
  scrubbing,
  selecting,
  shellCommand,
  toolScoring,
]);

// The program of each worker thread. Whatever these modules import at their top is loaded when a thread starts.
import { FEATURES } from './app.ts' with { only: 'threadTasks' };
import { pdfCheck } from './core/attachments/pdf.ts';
import { documentReading } from './core/documents/document-text.ts';
import { scanning, scrubbing } from './core/lifecycle/forget/file-tasks.ts';
import { fingerprinting } from './core/lifecycle/forget/prints.ts';
import { measuring } from './core/voice/recording.ts';
import { leavingOutKeys } from './core/workspace/keyless-notes.ts';
import { labelling } from './core/workspace/labels.ts';
import { diffing } from './core/workspace/unified-diff.ts';
import { rewriting } from './core/workspace/with-text.ts';
import { serveTasks } from './platform/threads.ts';

const modules = await Promise.all(FEATURES.map((feature) => feature.threadTasks?.()));

export default serveTasks([
  diffing,
  documentReading,
  fingerprinting,
  labelling,
  leavingOutKeys,
  measuring,
  pdfCheck,
  rewriting,
  scanning,
  scrubbing,
  ...modules.flatMap((module) => module?.THREAD_TASKS ?? []),
]);

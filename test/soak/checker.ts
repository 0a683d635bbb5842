import { checkChatDeliveries, checkChatIsolation, checkChatRuns } from './checks/channels.ts';
import { checkGrowth } from './checks/growth.ts';
import { checkCaps, checkIsolation, checkMemoryBudget } from './checks/limits.ts';
import { checkMessages } from './checks/messages.ts';
import { checkCommands } from './checks/programs.ts';
import { checkSchedules } from './checks/schedules.ts';
import { checkWatches } from './checks/watches.ts';
import { checkFiles, checkTasks } from './checks/writes.ts';

const CHECKS = [
  checkMessages,
  checkSchedules,
  checkFiles,
  checkTasks,
  checkCommands,
  checkWatches,
  checkChatRuns,
  checkChatDeliveries,
  checkChatIsolation,
  checkIsolation,
  checkCaps,
  checkMemoryBudget,
];

/** Holds what the API shows against the users' record. It shares no code with the product. */
export function violationsIn(record, outcomes) {
  return [
    ...new Set(record.surprises),
    ...record.mixedPrompts.map((marks) => `one prompt held words of ${marks.join(' and ')}`),
    ...record.diaries.flatMap((diary, index) =>
      CHECKS.flatMap((check) => [...check(diary, outcomes[index], record)]).map(
        (text) => `${diary.mark}: ${text}`,
      ),
    ),
    ...checkGrowth(record),
  ];
}

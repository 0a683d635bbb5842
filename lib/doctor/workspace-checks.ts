import { reindex } from '../memory/index/indexer.ts';
import { indexStatus } from '../memory/index/status.ts';
import { switchesOf } from '../memory/switches.ts';
import { SECOND, withDeadline } from '../platform/clock.ts';
import type { JobContext } from '../runs/job.ts';
import { readCatalog } from '../skills/catalog.ts';
import { fitToBudget } from '../workspace/prompt-budget.ts';
import { readPromptFiles, withoutUntrusted } from '../workspace/prompt-files.ts';
import { mendable, type Verdict } from './finding.ts';

const INDEX_MS = 60 * SECOND;

export async function checkPrompt({ workspace, settings }: JobContext): Promise<Verdict[]> {
  const files = fitToBudget((await readPromptFiles(workspace)).map(withoutUntrusted), settings.promptBudget);
  return files.flatMap(({ problem, truncated }): Verdict[] => {
    const advice = truncated ? 'Send the agent /tidy-memory, or raise WAKEFUL_PROMPT_FILE_CHARS.' : undefined;
    return problem ? [{ status: 'warning', message: problem, advice }] : [];
  });
}

export async function checkSkills({ user, record }: JobContext): Promise<Verdict[]> {
  const catalog = await readCatalog(user, record.value, { fresh: true });
  // Hiding a lower level's skill is how one is changed.
  const flawed = catalog.filter(
    ({ status, problems, shelf }) =>
      problems.length > 0 && (status !== 'shadowed' || shelf.source === 'workspace'),
  );
  const advice = {
    broken: 'Mend or delete the file.',
    unavailable: 'Rewrite it for the tools here and take out its `requires`, or delete it.',
    shadowed: 'Rename or delete one of them.',
    ready: 'It loads as it is. Mend it when you next edit it.',
  };
  return flawed.map(({ status, location, problems }) => ({
    status: status === 'broken' ? 'error' : 'warning',
    message: `${location}: ${problems.join(' ')}`,
    advice: advice[status],
  }));
}

export async function checkIndex(
  { workspace, record, signal }: JobContext,
  fix: boolean,
): Promise<Verdict[]> {
  if (!switchesOf(record.value).index) return [];
  const { problems, deep } = await withDeadline(signal, INDEX_MS, (limited) =>
    indexStatus(workspace, true, limited),
  );
  const verdicts = problems.map(
    (message): Verdict => ({ status: 'warning', message, advice: 'See `wakeful memory status`.' }),
  );
  if (!deep?.drifted) return verdicts;
  const message = `${deep.drifted} files or exchanges had changed with no word to the index.`;
  const verdict = await mendable(fix, message, () => reindex(workspace));
  return [...verdicts, verdict];
}

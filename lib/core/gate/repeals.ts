import { wordingOf } from '../../text/terms.ts';
import type { ToolContext } from '../runs/tool.ts';
import type { FileChange } from '../workspace/unified-diff.ts';
import { withNewReadings, withStoredReadings } from './readings.ts';
import { holdsRulings, type Ruling, rulingsIn } from './rulings.ts';
import { withoutWaived } from './waivers.ts';

/**
 * The rulings that a change would take away. Removing, rewording or moving one always counts, whatever the small model
 * makes of it. Adding to one counts unless it is known to forbid no deletion and no send, since an exception undoes it.
 */
export async function repealedBy(change: FileChange, context: ToolContext): Promise<Ruling[]> {
  const { path, before = '', after = '' } = change;
  if (!holdsRulings(path)) return [];
  const left = rulingsIn(path, after).map(statementOf);
  const unchanged = new Set(left);
  const { user, agent } = context;
  const touched = rulingsIn(path, before).filter((ruling) => !unchanged.has(statementOf(ruling)));
  const changed = await withoutWaived(user, agent, touched);
  const gone = changed.filter((ruling) => {
    const start = statementOf(ruling);
    return !left.some((one) => one.startsWith(start));
  });
  if (gone.length > 0) return gone;

  const extended = await withNewReadings(context, agent, await withStoredReadings(user, agent, changed));
  return extended.filter(({ reading }) => reading?.forbids.length !== 0);
}

/** A ruling's heading and text, whatever their letter case, punctuation and spacing. */
const statementOf = ({ heading, text }: Ruling) => `${wordingOf(`${heading} ${text}`)} `;

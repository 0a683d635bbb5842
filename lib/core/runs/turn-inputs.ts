import { awaitedLater } from '../../platform/awaited-later.ts';
import type { Stored } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Locale } from '../../text/words.ts';
import { type Agent, findAgent } from '../accounts/agents.ts';
import { readProfile } from '../accounts/profile.ts';
import { type PromptFile, readStandardFiles } from '../workspace/prompt-files.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Behaviour } from './behaviour.ts';
import type { LoadContext } from './contexts.ts';
import { deliveriesBefore } from './epochs.ts';
import type { Head } from './head.ts';
import type { SessionRef } from './keys.ts';
import type { MessageMail } from './mailbox.ts';
import { ownOrigin, type RunOrigin } from './origin.ts';
import { type Rhythm, RhythmRecord, rhythmKey } from './rhythm.ts';
import { type Run, requireRun } from './run.ts';
import { featuresFor, type Runtime, runKindOf, type Work } from './work.ts';

/** All that is read before a message is shown to the model. The reads run together, and cost one round trip. */
export interface TurnInputs {
  mail: MessageMail;
  origin: RunOrigin;
  core: Promise<{
    run: Stored<Run>;
    locale: Locale;
    standardFiles: PromptFile[];
    delivered: Awaited<ReturnType<typeof deliveriesBefore>>;
    rhythm: Rhythm | undefined;
  }>;
  /** What each feature's `load` gave. */
  loaded: Map<Behaviour, Promise<unknown>>;
}

interface Session {
  user: UserScope;
  ref: SessionRef;
  head: Head;
}

/** Starts the reads, and waits for none. */
export function loadTurn(
  runtime: Runtime,
  session: Session,
  agentRecord: Agent,
  mail: MessageMail,
): TurnInputs {
  const { user, ref } = session;
  const kind = runKindOf(runtime, ref);
  const features = featuresFor(runtime, kind);
  const workspace = new Workspace(user, ref.agent);
  const origin = mail.origin ?? ownOrigin(ref, mail.runId);
  const standardFiles = readStandardFiles(workspace);
  const core = Promise.all([
    requireRun(user, mail.runId),
    readProfile(user),
    standardFiles,
    deliveriesBefore(session, mail.position, mail.replyTo),
    user.records.get(RhythmRecord, rhythmKey(ref, kind, origin)),
  ]).then(([run, { language, timezone }, files, delivered, rhythm]) => ({
    run,
    locale: { language, timezone },
    standardFiles: files,
    delivered,
    rhythm: rhythm?.value,
  }));

  const context: LoadContext = {
    ...ref,
    user,
    workspace,
    kind,
    origin,
    features,
    agentRecord,
    standardFiles,
  };
  const load = async (feature: Behaviour) => feature.load?.(context);
  const loaded = new Map(features.map((feature) => [feature, awaitedLater(load(feature))]));
  return { mail, origin, core: awaitedLater(core), loaded };
}

/** Starts the reads for a session that is claimed already. */
export async function loadTurnNow(work: Work, mail: MessageMail): Promise<TurnInputs> {
  const { user, ref } = work.lease;
  return loadTurn(work, work.lease, (await findAgent(user, ref.agent))?.value ?? work.agent, mail);
}

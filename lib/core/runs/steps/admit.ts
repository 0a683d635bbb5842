import type { Block } from '../../../model/model.ts';
import { credentialsIn, withoutCredentials } from '../../../text/credentials.ts';
import { type Words, wordsIn } from '../../../text/words.ts';
import { type Attachment, filesOf, type Message, withWords, wordsOf } from '../../messages/message.ts';
import { leastTrusted, type Trust } from '../../workspace/labels.ts';
import { type FittedFile, fitToBudget, isPromptPath } from '../../workspace/prompt-budget.ts';
import { type PromptFile, readPromptFiles, withoutUntrusted } from '../../workspace/prompt-files.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { excessOf, isPhoto, withFilesThatFit } from '../attachments.ts';
import { briefingNews, standingIn } from '../briefing.ts';
import type { ApprovedCall, WakeContext } from '../contexts.ts';
import { epochIsOver, pastBefore, withoutRetellings } from '../epochs.ts';
import { toolEvent } from '../events.ts';
import { gather } from '../hooks.ts';
import { introduction } from '../introduction.ts';
import { attachmentsIn, type Entry, trustOf } from '../journal.ts';
import type { RunKind } from '../kinds.ts';
import { addressesIn } from '../known-urls.ts';
import { notes } from '../notes.ts';
import { hasOtherRules, operatorRules } from '../operator-rules.ts';
import { fileNews, renderOpening } from '../prompt.ts';
import { type Notice, received, viaOf } from '../run.ts';
import type { TurnInputs } from '../turn-inputs.ts';
import type { Work } from '../work.ts';

/**
 * Builds the journal entries, notices, events and writes that bring a message into a turn. Returns undefined if its run
 * has been cancelled.
 */
export async function admit(work: Work, inputs: TurnInputs, { steering }: { steering: boolean }) {
  const { lease, kind, settings } = work;
  const { run, delivered: all, locale, standardFiles } = await inputs.core;
  if (run.value.status !== 'queued') return undefined;

  const { position } = run.value;
  const message = withFilesThatFit(run.value.message, settings.attachmentBytes);
  const opened = !steering && opensEpoch(work, message) ? await pastBefore(lease, position) : undefined;
  const bare = opened?.restarted !== undefined;
  const delivered = opened ? all : withoutRetellings(all, lease.journal);
  const attached = [...filesOf(message).map(noteOn), ...notesOnQuote(message)];
  const given = [message, ...attached, ...(bare ? [] : delivered.trusted)].map(({ trust }) => trust);
  const before = leastTrusted([opened ? 'trusted' : trustOf(lease.journal), ...given]);
  const next = opened && { past: opened.past[before], bare, conversation: lease.head.epoch?.conversation };
  const wake = await wakeContext(work, inputs, {
    steering,
    opening: next,
    trust: before,
    delivered: delivered[before].map(({ text }) => text),
  });
  const added = await gather(lease.user, work.features, async (feature) =>
    feature.onWake?.(wake, await inputs.loaded.get(feature)),
  );

  // Pointers keep a context clean, so one that is tainted anyway is shown the text.
  const trust = leastTrusted([before, ...added.notes.map((note) => note.trust)]);
  const shown = added.changedPromptFiles
    ? shownOf(kind, await readPromptFiles(wake.workspace))
    : wake.promptFiles;
  const files = fitToBudget(shown, settings.promptBudget);
  const unshown = standardFiles.filter(({ name }) => !shown.some((file) => file.name === name));
  const sections = [...(kind.sealed ? [] : [introduction(locale.language, unshown)]), ...added.briefing];
  const opening = opened
    ? [
        renderOpening(
          operatorRules(lease.user) + kind.rules,
          files,
          standingIn(sections),
          work.toolDefinitions,
          opened.past[trust],
        ),
      ]
    : [];
  const epoch = opened ? opening : lease.journal;
  const news = fileNews(epoch, files);
  const briefing = briefingNews(epoch, sections);
  const extra = [...added.notes, ...(bare ? [] : delivered[trust]), ...attached];

  const entry: Entry = {
    ...news,
    kind: 'message',
    message: withWords({ ...message, quote: undefined }, wordsOf(wake.message).toWellFormed()),
    notes: [
      notes.time(lease.user.clock.now(), kind.sealed ? 'UTC' : wake.timezone),
      ...news.notes,
      briefing.note,
      ...extra.map(({ text }) => text),
      steering ? notes.steering : '',
      wake.credentials.length > 0 ? notes.keyLeftOut : '',
      !kind.background && message.trust === 'untrusted' ? notes.forwarded : '',
    ].flatMap((note) => note.toWellFormed() || []),
    web: addressesIn(added.notes),
    briefed: briefing.changes,
    trust: leastTrusted([message, news, ...extra].map(({ trust }) => trust)),
  };

  return {
    run,
    entries: [...opening, entry, ...replyMaking(added.approvedCalls, trustOf([...epoch, entry]))],
    notices: [
      ...fileNotices(files, wake.words),
      ...(bare ? [wake.words.notice('conversation_restarted')] : []),
      ...added.notices,
    ],
    events: [
      ...added.events,
      ...added.approvedCalls.map(({ id, tool, input }) => toolEvent(id, tool, input)),
    ],
    writes: added.writes,
  };
}

/** A file's name is outside text. A photo's is left out, so that a photo does not taint the turn. */
function noteOn(file: Attachment): { text: string; trust: Trust } {
  if (file.voice) return { text: notes.spoken, trust: 'trusted' };
  return isPhoto(file)
    ? { text: notes.attachedPhoto(file), trust: 'trusted' }
    : { text: notes.attachedFile(file), trust: 'untrusted' };
}

function notesOnQuote({ quote }: Message): { text: string; trust: Trust }[] {
  return quote
    ? [{ text: notes.quote({ ...quote, text: withoutCredentials(quote.text) }), trust: quote.trust }]
    : [];
}

function opensEpoch({ lease, toolDefinitions, settings }: Work, message: Message): boolean {
  const isFull =
    excessOf([...attachmentsIn(lease.journal), ...filesOf(message)], settings.attachmentBytes) !== undefined;
  const { epoch } = lease.head;
  // However long the owner took to approve, the work goes on in the epoch that holds its context.
  const now = message.automatic && epoch ? epoch.activeAt : lease.user.clock.now();
  return (
    isFull ||
    epochIsOver(epoch, lease.journal, toolDefinitions, now) ||
    hasOtherRules(lease.journal, lease.user)
  );
}

async function wakeContext(
  { lease, kind, features, settings, signal }: Work,
  { core, origin }: TurnInputs,
  {
    steering,
    opening,
    trust,
    delivered,
  }: Pick<WakeContext, 'opening' | 'trust' | 'delivered'> & { steering: boolean },
): Promise<WakeContext> {
  const { user, ref, journal } = lease;
  const { run, locale, standardFiles } = await core;
  const session = { ...ref, user, workspace: new Workspace(user, ref.agent), kind, origin, features };
  const sent = { ...received(run.value), steering };
  // A background run's text is a job that the owner set up, and is run as it stands.
  const credentials = kind.background ? [] : credentialsIn(wordsOf(sent));
  const message = credentials.length > 0 ? withWords(sent, withoutCredentials(wordsOf(sent))) : sent;
  const promptFiles = shownOf(kind, standardFiles);
  return {
    ...session,
    settings,
    journal,
    signal,
    message,
    via: viaOf(run.value),
    credentials,
    trust,
    ...locale,
    words: wordsIn(locale),
    delivered,
    promptFiles,
    opening,
  };
}

function shownOf(kind: RunKind, files: PromptFile[]): PromptFile[] {
  return kind.files(files.filter(({ path }) => isPromptPath(path)).map(withoutUntrusted));
}

/** Approved calls are journalled as if the model had made them again, so they run as any other does. */
function replyMaking(calls: ApprovedCall[], trust: Trust): Entry[] {
  if (calls.length === 0) return [];
  const content = calls.map(({ id, tool, input }): Block => ({ type: 'tool_use', id, name: tool, input }));
  const approved = calls.flatMap(({ saw }) => saw ?? []);
  return [{ kind: 'reply', content, contextTokens: 0, approved, trust }];
}

function fileNotices(files: FittedFile[], words: Words): Notice[] {
  return files.flatMap(({ path, problem, truncated, withheld }) => {
    if (truncated) return words.notice('prompt_truncated', { path });
    return problem
      ? words.notice('prompt_file_unreadable', { path, problem, why: withheld ? 'labelled' : 'unreadable' })
      : [];
  });
}

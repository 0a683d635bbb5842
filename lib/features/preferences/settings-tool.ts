import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { type Profile, readProfile } from '../../core/accounts/profile.ts';
import { draftChanges } from '../../core/lifecycle/profile-changes.ts';
import { askSmallModel } from '../../core/runs/small-model.ts';
import {
  type CleanDraft,
  defineTool,
  type Need,
  refusal,
  type ToolContext,
  type ToolResult,
} from '../../core/runs/tool.ts';
import { describeIssues } from '../../platform/environment.ts';
import { wordsIn } from '../../text/words.ts';
import { changesInWords, Given, parseChanges } from './changes.ts';
import instructions from './prompts/own-words.md';

const Name = Given.keyof();
type Name = z.infer<typeof Name>;

const Answer = z.object({ settings: z.array(z.object({ name: Name, value: z.string() })) });

const CHANGES_SETTINGS: Need = { capability: 'settings', act: 'instruct' };

export const settingsTool = defineTool({
  name: 'settings',
  description:
    'Change when, and in what language, the user is messaged. The system enforces these; a note would not. With no input, shows them.',
  input: Given,
  effect: 'write',
  output: 'trusted',
  profile: 'messaging',
  chatOnly: true,
  // A call that would fail changes nothing, so the owner is not asked about it.
  needs: async (input) => [
    namesIn(parseChanges(input).data ?? {}).length > 0
      ? CHANGES_SETTINGS
      : { capability: 'settings', act: 'read' },
  ],

  async inWords(input, { words }) {
    const phrases = changesInWords(parseChanges(input).data ?? {}, words);
    if (phrases.length === 0) return { text: words.say('settings.show') };
    return { text: (phrases.length > 1 ? [words.say('settings.change'), ...phrases] : phrases).join('\n') };
  },

  async cleanTarget(input, { user }) {
    const [asked, profile] = [parseChanges(input).data ?? {}, await readProfile(user)];
    const names = namesIn(asked);
    const changing = names.filter((name) => !isDeepStrictEqual(asked[name], profile[name]));
    return { name: `settings:${names}`, draft: (typed, context) => draft(changing, typed, context) };
  },

  async run(input, context) {
    const changes = parseChanges(input);
    if (!changes.success) return refusal(describeIssues(changes.error));
    return namesIn(changes.data).length > 0 ? save(changes.data, context) : show(context);
  },
});

const namesIn = (changes: Partial<Profile>) => Name.options.filter((name) => changes[name] !== undefined);

async function show({ user }: ToolContext): Promise<ToolResult> {
  return { content: JSON.stringify(await readProfile(user)) };
}

async function save(changes: Partial<Profile>, context: ToolContext): Promise<ToolResult> {
  const { profile, writes } = await draftChanges(context, changes);
  const { language, timezone } = profile;
  return { content: `Saved. ${JSON.stringify(profile)}`, writes, locale: { language, timezone } };
}

/** The tainted model picks which settings change. The owner's words must give a value for each of them. */
async function draft(names: Name[], typed: string, context: ToolContext): Promise<CleanDraft | undefined> {
  if (names.length === 0) return { input: {}, needs: [], isWhole: true, run: show };

  const profile = await readProfile(context.user);
  const now = Object.fromEntries(Name.options.map((name) => [name, profile[name]]));
  const input = JSON.stringify({ now, typed }, null, 1);
  const answer = await askSmallModel(context, { purpose: 'own-words', instructions, input, answer: Answer });
  const stated = answer.ok ? answer.value.settings.filter(({ name }) => names.includes(name)) : [];
  const given = Given.safeParse(
    Object.fromEntries(
      stated.map(({ name, value }) => [name, name === 'maxMessagesPerDay' ? Number(value) : value]),
    ),
  ).data;
  const changes = given && parseChanges(given).data;
  if (!changes || namesIn(changes).length < names.length) return undefined;

  const words = wordsIn({ ...profile, ...changes });
  const notice = words.notice('settings_changed', { changes: changesInWords(changes, words).join('\n') });
  const run = async (clean: ToolContext) => ({ ...(await save(changes, clean)), notices: [notice] });
  return { input: given, needs: [CHANGES_SETTINGS], isWhole: true, run };
}

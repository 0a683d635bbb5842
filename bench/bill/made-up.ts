import { z } from 'zod';
import type { Request } from '../../test/support/model-rules.ts';

const SUBJECTS = 40;
const WORDS_A_SUBJECT = 12;
const FILLERS = ['the', 'and', 'of', 'it', 'was', 'with', 'for', 'that', 'to', 'in'];
const SYLLABLES = [...'bdfgklmnprtvz'].flatMap((consonant) => [...'aiou'].map((vowel) => consonant + vowel));

/** The sizes of the prompt files, which come to 30,000 characters. */
const PROMPT_FILES = {
  'AGENTS.md': 10_000,
  'SOUL.md': 4000,
  'IDENTITY.md': 500,
  'USER.md': 3000,
  'TOOLS.md': 2500,
  'MEMORY.md': 10_000,
};
const REPLY_CHARS = 700;
const LINE_CHARS = 110;
const LINES_A_DAY = 8;

/** This is about 500 words, and the prompt allows 600. */
const SUMMARY_CHARS = 3000;

/** The flush finds a fact in every second message, and one fact in four is lasting. */
const KINDS = ['event', 'event', 'entity', 'fact'];

const Shape = z.object({ properties: z.record(z.string(), z.unknown()) });

/**
 * Writes the words of a made-up life, the same for the same seed. A text either is on one of a few subjects, so that
 * recall finds the others on it, or has words that no other text has.
 */
export function madeUp(seed: number) {
  let state = seed;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const pick = <T>(items: T[]) => items[Math.floor(random() * items.length)];
  const newWord = () => [1, 2, 3, 4].map(() => pick(SYLLABLES)).join('');
  const subjects = Array.from({ length: SUBJECTS }, () => Array.from({ length: WORDS_A_SUBJECT }, newWord));

  const text = (chars: number, subject?: string[]) => {
    let words = '';
    while (words.length < chars)
      words += `${subject && random() < 0.6 ? pick(subject) : newWord()} ${pick(FILLERS)} `;
    return words.slice(0, chars).trimEnd();
  };
  const list = (lines: number, subject: () => string[] | undefined) =>
    Array.from({ length: lines }, () => `- ${text(LINE_CHARS - 3, subject())}\n`).join('');
  return {
    /** `share` of the messages are on a subject that the agent has notes on. */
    exchange(chars: number, share: number) {
      const subject = random() < share ? pick(subjects) : undefined;
      return { message: text(chars, subject), reply: text(REPLY_CHARS, subject) };
    },
    promptFiles: () =>
      Object.entries(PROMPT_FILES).map(([path, chars]) => ({
        path,
        text: list(Math.ceil(chars / LINE_CHARS) + 1, () => undefined).slice(0, chars),
      })),
    dailyNote: () => list(LINES_A_DAY, () => pick(subjects)),
    text,
  };
}

/** Answers a call to the small model at the size that a real answer would have. */
export function smallAnswer({ output_config, messages }: Request, text: (chars: number) => string) {
  const { properties } = Shape.parse(output_config?.format?.schema);
  const input = messages
    .flatMap(({ content }) => content.map((block) => (block.type === 'text' ? block.text : '')))
    .join('\n');
  if ('summary' in properties)
    return { purpose: 'summary', answer: { summary: text(Math.min(SUMMARY_CHARS, input.length / 2)) } };
  if ('actions' in properties) {
    const candidates = input.slice(input.indexOf('<candidates>')).match(/^\d+\. /gm) ?? [];
    const actions = candidates.map((_, index) => ({
      candidate: index + 1,
      action: index % 4 === 0 ? 'promote' : 'skip',
      line: 0,
      text: '',
    }));
    return { purpose: 'dream', answer: { actions } };
  }

  if ('checklist' in properties) {
    const lines = [...input.matchAll(/^(\d+)\| (?!#)/gm)].map(([, number]) => [Number(number)]);
    return {
      purpose: 'review',
      answer: { checklist: lines.map((one) => ({ lines: one, kind: 'standing' })) },
    };
  }

  const lists = Object.fromEntries(Object.keys(properties).map((field) => [field, []]));
  if (!('facts' in properties)) return { purpose: 'review', answer: lists };
  const facts = [...input.matchAll(/^User: (.*)/gm)]
    .filter((_, index) => index % 2 === 0)
    .map(([, said = ''], index) => ({
      kind: KINDS[index % KINDS.length],
      subject: said.split(' ')[0],
      text: `${said} ${text(LINE_CHARS)}`.slice(0, LINE_CHARS),
    }));
  const handoff = { done: text(150), status: text(150), blocked: '', next: text(150) };
  return { purpose: 'flush', answer: { ...lists, facts, handoff } };
}

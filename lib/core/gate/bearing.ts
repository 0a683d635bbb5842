import { posix } from 'node:path';
import { keyTermsOf, termsOf } from '../../text/terms.ts';
import { isSkillFile } from '../workspace/skill-paths.ts';
import { type Action, EMAIL } from './actions.ts';
import type { ReadRuling } from './readings.ts';
import type { Ruling } from './rulings.ts';

/** The ending of a file's name or a domain. "SOUL.md" says nothing of other Markdown files. */
const ENDING = /(?<=[\p{L}\p{N}])\.[a-z0-9]{1,8}(?![\p{L}\p{N}])/gu;
const HOST = /^(?:https?:\/\/(?:www\.)?|(?<person>[^\s@]+)@)(?<host>[\w.-]+)$/;

const MIN_STEM_CHARS = 4;
const MAX_ENDING_CHARS = 2;

/** An action, with its words worked out once for all the rulings. */
export interface Matcher {
  action: Action;
  /** Whether a text names one of the action's targets. It errs towards yes. */
  isNamedIn(text: string): boolean;
  contentTerms: Set<string>;
}

export function matcherFor(action: Action): Matcher {
  const addresses = new Set(action.targets.map((target) => target.toLowerCase()));
  const parts = action.targets.flatMap(partsOf);
  // A number, or a word as common as "will", names a target only if it is the whole of a part.
  const wholes = parts.map(termsOf).flatMap((terms) => (terms.length === 1 ? terms : []));
  const words = parts.flatMap((part) => [...keyTermsOf(part)]).filter((term) => /\D/.test(term));
  const terms = new Set([...wholes, ...words]);
  const hosts = action.targets.flatMap((target) => HOST.exec(target)?.groups?.host?.toLowerCase() ?? []);
  const inflected = [...terms].filter((term) => /[^\0-\x7f]/.test(term));
  return {
    action,
    contentTerms: keyTermsOf(action.content),
    isNamedIn(text) {
      if (text.match(EMAIL)?.some((address) => addresses.has(address.toLowerCase()))) return true;
      // An address names its owner, and not everyone at its domain.
      const prose = text.replace(EMAIL, (address) => address.slice(0, address.indexOf('@')));
      if (hosts.some((host) => namesHost(prose, host))) return true;
      return termsOf(prose.replace(ENDING, ' ')).some(
        (term) => terms.has(term) || inflected.some((one) => isFormOf(one, term)),
      );
    },
  };
}

/** The parts of a path or a name, or what comes before an address's domain. */
function partsOf(target: string): string[] {
  const address = HOST.exec(target)?.groups;
  return address ? [address.person ?? ''] : target.split(/\/|(?=\.[a-z0-9]{1,8}$)/i);
}

/** A domain is named in full, or as a name: "Acme" names acme.com, but "work from home" does not name home.net. */
function namesHost(text: string, host: string): boolean {
  const labels = host.split('.').slice(0, -1);
  const domains = labels.map((_, index) => host.split('.').slice(index).join('.'));
  return (text.match(/[a-z\d][\w-]*(?:\.[\w-]+)*/gi) ?? []).some(
    (word) =>
      domains.includes(word.toLowerCase()) || (/^[A-Z]/.test(word) && labels.includes(word.toLowerCase())),
  );
}

/** The stemmer knows only English. In other alphabets, words that differ only in their last letters count as one. */
function isFormOf(a: string, b: string): boolean {
  const stem = Math.max(MIN_STEM_CHARS, Math.max(a.length, b.length) - MAX_ENDING_CHARS);
  return a.length >= stem && b.startsWith(a.slice(0, stem));
}

/** Whether a ruling's own words name what is deleted or written to. No reading can undo that. */
export function names({ text, heading }: Ruling, { isNamedIn }: Matcher): boolean {
  return isNamedIn(`${heading}\n${text}`);
}

/** Whether the small model's reading of a ruling forbids an action. */
export function forbids({ reading }: ReadRuling, { action, isNamedIn, contentTerms }: Matcher): boolean {
  if (!reading || reading.forbids.length === 0) return false;
  if (isNamedIn(reading.subjects.join('\n'))) return true;
  const isMentioned = (terms: string[]) => terms.length > 0 && terms.every((term) => contentTerms.has(term));
  return (
    reading.forbids.some((kind) => action.kinds.includes(kind)) &&
    (reading.everything || reading.subjects.some((subject) => isMentioned([...keyTermsOf(subject)])))
  );
}

/** Whether a ruling is worth showing to the model: it has the name of the file that changes, or several of the words. */
export function mentions({ text, heading }: Ruling, { action, contentTerms }: Matcher): boolean {
  const fileNames = action.kinds.includes('change') ? action.targets.map(nameOfFile) : [];
  if (fileNames.some((name) => `${heading}\n${text}`.toLowerCase().includes(name.toLowerCase()))) return true;
  const terms = [...keyTermsOf(text)];
  const shared = terms.filter((term) => contentTerms.has(term)).length;
  return shared >= Math.min(3, Math.max(2, terms.length / 3));
}

const nameOfFile = (path: string) =>
  posix.basename(isSkillFile(path) && path.includes('/') ? posix.dirname(path) : path);

import { needs, type Requirement } from '../requirement.ts';

/** These hosts appear in examples and as XML namespaces, and are never called. */
const NEVER_CALLED = /(^|\.)(example\.(com|org|net)|example|w3\.org|schema\.org|purl\.org)$|^schemas\./;
const ORIGIN = /^https?:\/\/([a-z\d-]+(\.[a-z\d-]+)+|localhost)(:\d+)?(?=$|[/?#])/i;

const SECRET_NAME = /(KEY|TOKEN|SECRET|PASS|PASSWORD|CREDENTIALS?|COOKIE|WEBHOOK(_URL)?)$/;
const ALWAYS_SET = new Set(['HOME', 'PATH', 'PWD', 'LANG', 'TZ']);

/** The service behind a string that starts with an address. */
export function serviceAt(text: string): Requirement[] {
  const url = ORIGIN.exec(text)?.[0];
  if (!url || !URL.canParse(url)) return [];
  const { origin, hostname } = new URL(url);
  return NEVER_CALLED.test(hostname) ? [] : [needs('service', origin)];
}

/**
 * A variable that code reads. Code which fails without it `insists`. Code which only looks is taken to need it if it is
 * named like a secret, since a setting nearly always has a default and a secret cannot.
 */
export function variable(names: string[], insists: boolean): Requirement[] {
  if (names.some((name) => ALWAYS_SET.has(name))) return [];
  return insists || names.every((name) => SECRET_NAME.test(name)) ? [needs('variable', ...names)] : [];
}

/** The variables that code looks up one after another, as in `A or B`, unless it ends with a default. */
export function variablesIn(code: string, lookUp: RegExp): Requirement[] {
  const chains: { names: string[]; end: number; hasDefault: boolean }[] = [];
  for (const match of code.matchAll(lookUp)) {
    const { name = '', fallback } = match.groups ?? {};
    const last = chains.at(-1);
    const isNext =
      last && /^\s*(or|\|\||\?\?)\s*$/.test(code.slice(last.end, Math.min(match.index, last.end + 80)));
    const end = match.index + match[0].length;
    const hasDefault =
      fallback !== undefined || /^\s*(or|\|\||\?\?)\s*["'`][^"'`]/.test(code.slice(end, end + 80));
    if (isNext) chains.pop();
    chains.push({ names: [...(isNext ? last.names.slice(-8) : []), name], end, hasDefault });
  }
  return chains.flatMap(({ names, hasDefault }) => (hasDefault ? [] : variable(names, false)));
}

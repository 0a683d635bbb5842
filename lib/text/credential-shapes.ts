// Every pattern starts at a fixed text or at the start of a token, and repeats only within a bound or within that token.
// So no text makes one take more than linear time.

/** One way in which a credential is written. */
export interface Shape {
  pattern: RegExp;
  /** Tells a real value from a placeholder or a word. */
  accepts?(value: string): boolean;
  /** The API that such a credential is for. */
  origin?: string;
  /** The header or field that carries it. A pattern's `place` group overrides this. */
  place?: string;
  /** The credential signs requests or is part of a login, and is not sent as it is. */
  neverSent?: boolean;
}

/** In JSON, a token may come straight after an escaped line break. */
const START = String.raw`(?:(?<![\w-])|(?<=\\[nrt]))`;

/** Documents show a token's shape with a run of one letter, such as `ghp_xxxx…`. */
const isVaried = (value: string) => !/(.)\1{11}/.test(value);

function token(pattern: RegExp, known: Partial<Shape> = {}): Shape {
  const source = `${START}(?:${pattern.source})`;
  return { pattern: new RegExp(source, 'g'), accepts: isVaried, ...known };
}

/** What may come between the lines of a key, in plain text, in a block quote or in JSON. */
const GAP = String.raw`(?:[\s>]|\\[nr]){1,40}`;
const BASE64 = '[A-Za-z0-9+/=]';
const KIND = '[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----';

/** A header with no key after it is prose. A key that was cut off before its end is still a key. */
const PRIVATE_KEY = [
  `-----BEGIN ${KIND}`,
  String.raw`(?:${GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,200}){0,4}`,
  `(?:${GAP})?${BASE64}{40,20000}(?:${GAP}${BASE64}{40,200}){0,400}`,
  `(?:(?:${GAP}${BASE64}{1,39}){0,2}(?:${GAP})?-----END ${KIND})?`,
].join('');

/** Credentials that are known by their own text. */
export const STANDING_ALONE: Shape[] = [
  { pattern: new RegExp(PRIVATE_KEY, 'g'), neverSent: true },
  token(/eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}/),
  token(/sk-ant-[a-z]+\d\d-[\w-]{20,}/, { origin: 'https://api.anthropic.com', place: 'x-api-key' }),
  token(/sk-(?:proj|svcacct|admin)-[\w-]{32,}/, { origin: 'https://api.openai.com' }),
  token(/sk-or-v1-[\da-f]{64}/, { origin: 'https://openrouter.ai' }),
  token(/gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{60,}/, { origin: 'https://api.github.com' }),
  token(/xox[abeprs]-\d[A-Za-z\d-]{18,}|xapp-\d-[A-Za-z\d-]{18,}/, { origin: 'https://slack.com' }),
  token(/[rs]k_(?:live|test)_[A-Za-z\d]{20,}/, { origin: 'https://api.stripe.com' }),
  token(/hf_[A-Za-z\d]{34,}/, { origin: 'https://huggingface.co' }),
  token(/ntn_[A-Za-z\d]{40,}/, { origin: 'https://api.notion.com' }),
  token(/lin_api_[A-Za-z\d]{40}/, { origin: 'https://api.linear.app' }),
  token(/SG\.[\w-]{22}\.[\w-]{43}/, { origin: 'https://api.sendgrid.com' }),
  token(/AIza[\w-]{35}/, { place: 'x-goog-api-key' }),
  // Each of these is used by several vendors, or at an address of the customer's own.
  token(/(?:sk-|gsk_|xai-|pplx-|npm_|r8_|dop_v1_|shpat_)[A-Za-z\d]{32,}|(?:glpat-|ya29\.)[\w.-]{19,}[\w-]/),
  token(
    /(?<!Credential=|AccessKeyId=)(?:AKIA|ASIA)[A-Z2-7]{16}(?!\w)|whsec_[A-Za-z\d+/=]{24,}|GOCSPX-[\w-]{28}|pypi-AgE[\w-]{50,}/,
    {
      neverSent: true,
    },
  ),
  // A chat bot's token goes in the path, after "bot".
  { pattern: /(?<!\d)\d{8,10}:AA[\w-]{33}/g, accepts: isVaried, neverSent: true },
];

/** A plain word, a variable's name, an expression in code, or what a service's program holds in place of its secret. */
const PLACEHOLDER = new RegExp(
  `^(?:${[
    '[A-Za-z][a-z]{0,15}|[A-Z_-]+',
    String.raw`[A-Z]+\d?(?:_[A-Z]+\d?)+|[a-z]+\d?(?:_[a-z]+\d?)+`,
    String.raw`[A-Za-z_]+(?:\d[A-Za-z_]*)?(?:\.[A-Za-z_]+(?:\d[A-Za-z_]*)?)+`,
    String.raw`wakeful_secret_\w+`,
  ].join('|')})$`,
);

const isGiven = (value: string) => isVaried(value) && !PLACEHOLDER.test(value);
const isRandom = (value: string) => isGiven(value) && /\d/.test(value) && /[A-Za-z]/.test(value);
const isPassword = (value: string) => !/^(?:[$<{[*%]|pass(?:word)?$|wakeful_secret_)/i.test(value);

const IS = String.raw`\\?["'*]{0,2}[ \t]{0,4}[:=：]\*{0,2}[ \t]{0,4}\\?["'\x60]?`;

/** Chinese has no spaces, so a password ends at its first character or mark, or it would take the sentence with it. */
const UNSPACED = String.raw`\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef`;

/** A full stop after a value ends the sentence. */
const value = (least: number) => String.raw`(?<value>[\w+/~][\w.~+/=:|-]{${least - 2},8000}[\w+/=~-])`;

const named = (source: string, accepts: Shape['accepts'], flags = 'gi'): Shape => ({
  pattern: new RegExp(source, flags),
  accepts,
});

/** Credentials that are known by the name before them. The less the name proves, the more the value must. */
export const AFTER_NAMES: Shape[] = [
  named(`Authorization${IS}(?:Bearer|Token|Bot|Key|Api-?Key) {1,4}${value(8)}`, isGiven),
  { ...named(`Authorization${IS}Basic {1,4}(?<value>${BASE64}{8,8000})`, isGiven), neverSent: true },
  named(`Authorization${IS}${value(24)}`, isRandom),
  named(`${START}Bearer {1,4}${value(20)}`, isRandom),
  named(
    `${START}(?<place>X-(?:[a-z]{1,20}-){0,2}(?:Api-?Key|(?:Auth|Access|Api)-Token))${IS}${value(8)}`,
    isGiven,
  ),
  named(`[?&](?<place>api[_-]?key|access_token)=${value(16)}`, isRandom),
  named(`(?:api[ _-]?(?:key|token)|(?:access|auth|refresh|private)[_-]?token)${IS}${value(16)}`, isRandom),
  {
    ...named(`(?:client[_-]?secret|secret[_-]?(?:access[_-]?)?key)${IS}${value(16)}`, isRandom),
    neverSent: true,
  },
  named(`(?<!PAGE|NEXT)_(?:TOKEN|SECRET)=["']?${value(16)}`, isRandom, 'g'),
  {
    ...named(String.raw`PASSWORD=["']?(?<value>[^${UNSPACED}\s"'\\]{6,200})`, isPassword, 'g'),
    neverSent: true,
  },
  {
    ...named(String.raw`://[\w.~%+$-]{0,100}:(?<value>[^\s/?#"${UNSPACED}]{1,200})(?=@[\w[])`, isPassword),
    neverSent: true,
  },
];

// Each function takes text in lower case, and gives fields of a cron expression.

const MAX_TIMES = 12;

const CLOCK =
  /(?<![\d:.])(上午|早上|中午|下午|晚上)?(\d{1,2})(?:[:h](\d\d)(?::\d\d)?(?!m\b) ?([ap]\.?m\b)?| ?([ap]\.?m\b)| ?uhr\b|[点時](半|\d{1,2})?|(?<=\bat \d\d?)(?= (?:every|each|on|daily)\b|[,.]?$))(?!:?\d)/g;

const TIME = '\\d{1,2}(?::\\d\\d)? ?(?:[ap]m|点)?';
const RANGE = new RegExp(
  `\\b(?:between|from) (${TIME}) ?(?:and|to|until) (${TIME})|(?<![\\d-])(${TIME}) ?[-–~至到] ?(\\d{1,2}(?::\\d\\d(?: ?[ap]m)?| ?[ap]m|点))`,
  'g',
);

/** A time that bounds something, or stamps it, and does not say when it is due. */
const NOT_DUE = new RegExp(
  `\\b(?:after|before|until|till|since|by) ${TIME}|[\\d:点]{2,6}[之以]?[前后]|\\b(?:added|created|noted|done):? [\\d-]{10}[ t][\\d:]+`,
  'g',
);

const NUMERALS = ['一', '二', '三', '四', '五', '六', '七', '八', '九', '十', '十一', '十二'];
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH =
  '(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?';
const ORDINALS = ['first', 'second', 'third', 'fourth'];

const PARTS_OF_DAY: [RegExp, string][] = [
  [/\b(every|each) (\w+day )?morning|^\P{L}*mornings?\b|每天?早[上晨]?|毎朝/u, '0 8'],
  [/\b(at noon|midday)\b/, '0 12'],
  [/\b(every|each) (\w+day )?(evening|night)|^\P{L}*evenings?\b|每天?晚上?|毎晩/u, '0 19'],
  [/\bat midnight\b/, '0 0'],
];

const WEEKDAYS = ['sun', 'mon', 'tues?', 'wed(nes)?', 'thu(rs?)?', 'fri', 'sat(ur)?'].map((stem, day) => {
  // "Sun" and "sat" are words too, so a short name counts only after a word that leads to one.
  const english = `\\b${stem}days?\\b|(?<=(every|on|except|[,/&]|and) ?)\\b${stem}\\b`;
  return new RegExp(
    `${english}|(周|星期)${['[日天]', '一(?!次)', '二', '三(?!次)', '四', '五', '六'][day]}|${'日月火水木金土'[day]}曜`,
  );
});

/** The minute and hour fields for each time of day that the text names. */
export function timesIn(text: string): string[] {
  const digits = text.replace(/(十[一二]?|[一二两三四五六七八九])(?=点)/g, (word) =>
    String(word === '两' ? 2 : NUMERALS.indexOf(word) + 1),
  );
  const isLate = /\b(every|each) (night|evening|afternoon)|\btonight\b|每晚/.test(text);
  const times = [...digits.replace(RANGE, ' ').replace(NOT_DUE, ' ').matchAll(CLOCK)].flatMap(
    ([, part, hours = '', minutes, suffix, bare, rest]) => {
      const implied = part === '下午' || part === '晚上' || (isLate && /^([4-9]|1[01])$/.test(hours));
      const hour = hourOf(Number(hours), suffix ?? bare ?? (implied ? 'pm' : ''));
      const minute = rest === '半' ? 30 : Number(minutes ?? rest ?? 0);
      return hour < 24 && minute < 60 ? `${minute} ${hour}` : [];
    },
  );
  const named = PARTS_OF_DAY.flatMap(([pattern, time]) => (pattern.test(text) ? time : []));
  return [...new Set(times.length > 0 ? times : named)].slice(0, MAX_TIMES);
}

function hourOf(hour: number, suffix: string): number {
  return /[ap]\.?m/.test(suffix) && hour <= 12 ? (hour % 12) + (suffix.includes('p') ? 12 : 0) : hour;
}

/** The hours of a stretch within one day, such as "between 9:00 and 17:00". */
export function hoursIn(text: string): string | undefined {
  const [from, to] =
    [...text.matchAll(RANGE)][0]
      ?.slice(1)
      .filter(Boolean)
      .map((time) => hourOf(Number.parseInt(time, 10), time)) ?? [];
  return from !== undefined && to !== undefined && from < to && to <= 24 ? `${from}-${to - 1}` : undefined;
}

/** The day-of-week field for the days that the text names. */
export function daysIn(text: string): string | undefined {
  const [wanted = '', unwanted] = text.split(/\b(?=except\b)|除了?/);
  const named = (part: string) => {
    if (/\bweekdays?\b|\bmon(day)? ?(-|–|to) ?fri|工作日|平日|周一[至到]周?五/.test(part))
      return [1, 2, 3, 4, 5];
    if (/\bweekends\b|\bevery weekend|每个?周末/.test(part)) return [0, 6];
    return WEEKDAYS.flatMap((pattern, day) => (pattern.test(part) ? day : []));
  };

  const [days, without] = [named(wanted), unwanted === undefined ? [] : named(unwanted)];
  const nth = ORDINALS.findIndex((word) => new RegExp(`\\b${word} \\w+day of`).test(text)) + 1;
  if (nth > 0 && days.length === 1) return `${days}#${nth}`;
  const all = days.length === 0 && without.length > 0 ? [0, 1, 2, 3, 4, 5, 6] : days;
  return (
    all
      .filter((day) => !without.includes(day))
      .join(',')
      .replace(/^1,2,3,4,5$/, '1-5') || undefined
  );
}

/** The day-of-month and month fields for the date that the text names. */
export function datesIn(text: string): string | undefined {
  const monthly = /\b(\d\d?)(?:st|nd|rd|th) of (?:every|each|the) month|[每毎]月(\d\d?)[日号]/.exec(text);
  if (monthly) return `${Number(monthly[1] ?? monthly[2])} *`;

  const [, month, day] =
    /\d{4}-(\d\d)-(\d\d)/.exec(text.replace(NOT_DUE, ' ')) ?? /(\d\d?)月(\d\d?)[日号]/.exec(text) ?? [];
  if (month && day) return `${Number(day)} ${Number(month)}`;

  const [, first, after, before, second] =
    new RegExp(`\\b${MONTH} (\\d\\d?)(?:st|nd|rd|th)?\\b(?!:)|\\b(\\d\\d?)(?:st|nd|rd|th)? ${MONTH}\\b`).exec(
      text,
    ) ?? [];
  return first || second
    ? `${Number(after ?? before)} ${MONTHS.indexOf(first ?? second ?? '') + 1}`
    : undefined;
}

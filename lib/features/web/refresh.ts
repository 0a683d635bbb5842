import type { Outline } from './outline.ts';

/** A refresh with a longer delay is a timer, such as one that signs an idle visitor out. */
const MAX_DELAY_SECONDS = 30;

/** A page with more text than this is worth reading, even if it moves on after a while. */
const SIGNPOST_CHARS = 1000;

/** The syntax of a refresh, from the HTML standard: a delay, and then an address that may be quoted. */
const REFRESH = /^([\d.]+)(?:[\s;,]+(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*)))?/is;

export interface Refresh {
  target: URL;
  /** The page is there only to send its visitor on. */
  isRedirect: boolean;
}

/** Where a page's Refresh header or meta refresh leads, if that is to another page. */
export function refreshOf(url: URL, header: string | null, outline: Outline): Refresh | undefined {
  const refresh = header === null ? outline.refresh : { content: header, inNoscript: false };
  const [, delay, ...forms] = REFRESH.exec(refresh?.content.trim() ?? '') ?? [];
  const address = forms.find(Boolean);
  const base = baseOf(url, outline);
  if (!refresh || !address || !URL.canParse(address, base)) return undefined;

  const target = new URL(address, base);
  if (target.href.replace(/#.*/s, '') === url.href.replace(/#.*/s, '')) return undefined;

  const seconds = Number.parseInt(`0${delay}`, 10);
  const isSignpost = outline.shownChars < SIGNPOST_CHARS && seconds <= MAX_DELAY_SECONDS;
  return { target, isRedirect: isSignpost || (seconds === 0 && !refresh.inNoscript) };
}

/** The address that the page's links are relative to. */
export function baseOf(url: URL, { base = '' }: Outline): string {
  return URL.canParse(base, url.href) ? new URL(base, url).href : url.href;
}

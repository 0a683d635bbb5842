import { isFault } from '../../platform/fault.ts';
import { inThread } from '../../platform/threads.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { shortened } from '../../text/text.ts';
import type { Download } from './download.ts';
import { pageConversion } from './markdown.ts';
import type { Outline } from './outline.ts';
import { baseOf } from './refresh.ts';

/** A page with scripts and less text than this is taken to be drawn by them. */
const EMPTY_SHELL_CHARS = 200;
const ADDRESS_CHARS = 2000;

const NEEDS_SCRIPTS =
  'This page has almost no text, and probably needs its scripts to show its content. Scripts are not run.';
const HAS_SCRIPTS = "The page's scripts are not run, so anything that they would add is missing.";
const PLAIN_REST = '[The page has too many elements, so from here it is plain text, without links.]';

export interface Page {
  text: string;
  /** What the reader must know about the text, such as what it leaves out. */
  remarks: string[];
}

/** What the model is given for a download. */
export async function pageOf(user: UserScope, download: Download, signal: AbortSignal): Promise<Page> {
  const { url, content, whole, movesOnTo } = download;
  if (content.kind === 'unreadable') return { text: '', remarks: [] };
  const { text, remarks } =
    content.kind === 'html'
      ? await fromHtml(user, content.outline, url, signal)
      : { ...content, remarks: [] };
  return {
    text,
    remarks: [
      ...remarks,
      ...(movesOnTo
        ? [`The page would go on to ${shortened(movesOnTo.href, ADDRESS_CHARS)} by itself.`]
        : []),
      ...(whole ? [] : ['The page is too large, and its end is left out.']),
    ],
  };
}

async function fromHtml(user: UserScope, outline: Outline, url: URL, signal: AbortSignal): Promise<Page> {
  const { title, hasScripts, shownChars } = outline;
  const { text, remarks } = await bodyOf(user, outline, url, signal);
  const scripts = shownChars < EMPTY_SHELL_CHARS ? NEEDS_SCRIPTS : HAS_SCRIPTS;
  return {
    text: paragraphs(title && `# ${title}`, text),
    remarks: hasScripts ? [scripts, ...remarks] : remarks,
  };
}

async function bodyOf(user: UserScope, outline: Outline, url: URL, signal: AbortSignal): Promise<Page> {
  const { html, text, restText } = outline;
  try {
    const source = { html, base: baseOf(url, outline) };
    const { markdown, media, hiddenChars } = await inThread(user, pageConversion, source, { signal });
    const leftOut = [
      media > 0 && `${media} ${media === 1 ? 'image or video' : 'images or videos'}`,
      hiddenChars > 0 && `${hiddenChars} characters of hidden text`,
    ].filter(Boolean);
    return {
      text: paragraphs(markdown, restText && PLAIN_REST, restText),
      remarks: leftOut.length > 0 ? [`Left out: ${leftOut.join(', and ')}.`] : [],
    };
  } catch (error) {
    if (!isFault(error, 'too_large') && !signal.aborted) throw error;
    const cause = isFault(error, 'too_large') ? error.message : 'Converting it was interrupted.';
    return {
      text: paragraphs(text, restText),
      remarks: [`This is the page's plain text, without links, images or layout. ${cause}`],
    };
  }
}

export function paragraphs(...parts: string[]): string {
  return parts.filter(Boolean).join('\n\n');
}

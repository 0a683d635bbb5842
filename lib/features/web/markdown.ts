import type TurndownService from 'turndown';
import { SECOND } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import type { ThreadTask } from '../../platform/threads.ts';

const MAX_DEPTH = 100;

const NOT_TEXT = 'title, script, style';
const HIDDEN = 'template, [hidden]';
const MEDIA = 'img, svg, canvas, video, audio, object, embed';
const MENUS = 'nav, [role="navigation"]';
const REST = '[The rest of the page:]';

interface Source {
  html: string;
  /** The address that the page's links are relative to. */
  base: string;
}

export interface Converted {
  markdown: string;
  /** How many media elements the Markdown leaves out. `hiddenChars` counts the hidden text that it leaves out. */
  media: number;
  hiddenChars: number;
}

/** Converts all the text that a page shows, with absolute links. The main part comes first, and the menus last. */
export const pageConversion: ThreadTask<Source, Converted> = {
  name: 'web-markdown',
  activity: 'Converting it',
  deadlineMs: 10 * SECOND,
  run: convert,
};

async function convert({ html, base }: Source): Promise<Converted> {
  const [{ parseHTML }, { default: Turndown }] = await Promise.all([import('linkedom'), import('turndown')]);
  // The parser does not supply the elements that a page may leave out.
  const { body } = parseHTML(
    `<html><body>${html.replace(/<\/?(html|head|body)(?=[\s/>])[^<>]*>|<!doctype[^<>]*>/gi, '')}</body></html>`,
  ).document;
  if (isTooDeep(body)) throw new Fault('too_large', `Its elements are nested over ${MAX_DEPTH} deep.`);

  for (const element of body.querySelectorAll(NOT_TEXT)) element.remove();
  let hiddenChars = 0;
  for (const element of body.querySelectorAll(HIDDEN)) {
    if (!body.contains(element)) continue;
    hiddenChars += element.textContent?.trim().length ?? 0;
    element.remove();
  }

  const media = body.querySelectorAll(MEDIA).length;
  for (const link of body.querySelectorAll('a')) {
    link.setAttribute('href', absolute(link.getAttribute('href'), base));
    link.removeAttribute('title');
  }
  // The converter skips an element that has no text, so these are given some.
  for (const frame of body.querySelectorAll('iframe, frame')) {
    const address = absolute(frame.getAttribute('src'), base);
    frame.before(address ? ` [Embedded page: ${address} ] ` : ' [An embedded page is not shown.] ');
  }
  for (const input of body.querySelectorAll('input[value]:not([type="hidden"])'))
    input.before(` ${input.getAttribute('value')} `);

  const articles = body.querySelectorAll('article');
  const main = body.querySelector('main, [role="main"]') ?? (articles.length === 1 ? articles[0] : undefined);
  main?.remove();
  for (const menu of body.querySelectorAll(MENUS)) body.append(menu);

  const turndown = withRules(
    new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' }),
  );
  const parts = [main?.innerHTML ?? '', body.innerHTML].map((part) => turndown.turndown(part));
  return { markdown: parts.filter(Boolean).join(`\n\n${REST}\n\n`), media, hiddenChars };
}

function absolute(href: string | null, base: string): string {
  const target = href && !href.startsWith('#') && URL.canParse(href, base) ? new URL(href, base) : undefined;
  return target && /^(https?|mailto|tel):$/.test(target.protocol) ? target.href : '';
}

function withRules(turndown: TurndownService): TurndownService {
  turndown.escape = (text) => text;
  return turndown
    .addRule('image', {
      filter: 'img',
      replacement: (_, image) => {
        const description = image.getAttribute('alt')?.replace(/\s+/g, ' ').trim();
        return description ? `(Image: ${description})` : '';
      },
    })
    .addRule('choice', { filter: ['option', 'button'], replacement: (content) => ` (${content.trim()}) ` })
    .addRule('code', {
      // The library's own rule keeps only the first child of a <pre>.
      filter: (node) => node.nodeName === 'PRE' && node.childNodes.length > 1,
      replacement: (_, node) => `\n\n\`\`\`\n${node.textContent}\n\`\`\`\n\n`,
    })
    .addRule('cell', {
      filter: ['td', 'th'],
      replacement: (content) => ` ${content.replace(/\s+/g, ' ').trim()} |`,
    })
    .addRule('row', { filter: 'tr', replacement: (content) => `\n|${content}\n` });
}

interface Branch {
  children: Iterable<Branch>;
}

function isTooDeep(root: Branch): boolean {
  let level = [root];
  for (let depth = 0; depth < MAX_DEPTH && level.length > 0; depth++)
    level = level.flatMap(({ children }) => [...children]);
  return level.length > 0;
}

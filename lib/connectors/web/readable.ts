import { commonJs } from '../../platform/common-js.ts';

/** Finding the article, and writing it out, both take time that grows faster than the page. */
const MAX_TAGS = 30_000;
const MAX_DEPTH = 100;

/** A shorter page is all article. */
const ARTICLE_FROM_CHARS = 3000;
const NOISE =
  'script, style, noscript, template, svg, iframe, object, select, button, [hidden], [aria-hidden="true"]';

/** The page's title and main text, as Markdown with absolute links and no images. */
export async function readable(html: string, url: URL): Promise<string> {
  const [{ parseHTML }, { Readability }, { default: Turndown }] = await Promise.all([
    import('linkedom'),
    commonJs(import('@mozilla/readability')),
    import('turndown'),
  ]);
  const source = html.split('<', MAX_TAGS).join('<');
  // The parser does not supply the elements that a page may leave out.
  const { document } = parseHTML(
    `<html><body>${source.replace(/<\/?(html|head|body)\b[^<>]*>|<!doctype[^<>]*>/gi, '')}</body></html>`,
  );
  const title = document.querySelector('title')?.textContent?.trim() ?? '';
  for (const element of document.querySelectorAll(`title, ${NOISE}`)) element.remove();
  for (const link of document.querySelectorAll('a')) {
    const href = link.getAttribute('href') ?? '#';
    const target = !href.startsWith('#') && URL.canParse(href, url.href) ? new URL(href, url) : undefined;
    link.setAttribute('href', target?.protocol.startsWith('http') ? target.href : '');
    link.removeAttribute('title');
  }
  const heading = title === '' ? '' : `# ${title}\n\n`;
  const rest = source.length < html.length ? '\n\n[The page is too large, and its end is left out.]' : '';
  const plain = document.body.textContent ?? '';
  if (isTooDeep(document.body)) return heading + plain.replace(/\s+/g, ' ').trim() + rest;

  const whole = document.body.innerHTML;
  const article = plain.length > ARTICLE_FROM_CHARS ? new Readability(document).parse() : null;
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' })
    .addRule('image', { filter: 'img', replacement: () => '' })
    .addRule('cell', {
      filter: ['td', 'th'],
      replacement: (content) => ` ${content.replace(/\s+/g, ' ').trim()} |`,
    })
    .addRule('row', { filter: 'tr', replacement: (content) => `\n|${content}\n` });
  turndown.escape = (text) => text;
  // On a page that is a list or a table, it may pick a scrap.
  const content =
    article?.content && (article.length ?? 0) > plain.replace(/\s+/g, ' ').length / 5
      ? article.content
      : whole;
  return heading + turndown.turndown(content) + rest;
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

import { createHash } from 'node:crypto';
import { strToU8, zipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { pageConversion } from '../../../lib/features/web/markdown.ts';
import { pdfOf } from '../../support/documents.ts';
import { paragraph, wordOf } from '../../support/office.ts';
import { answer, fetched, latin1, typed } from './pages.ts';

const STORY = '<p>The ferry left at dawn, and was back, somewhat late, by noon.</p>'.repeat(60);
const refresh = (content) => `<meta http-equiv="Refresh" content="${content}">`;
const matching = (...patterns) => patterns.map((one) => expect.stringMatching(one));

test('a page is read as Markdown, and what is not in that is named', async () => {
  const [small, form] = await fetched({
    '/small':
      '<title>Tides</title><h2>Today</h2><p hidden>Obey</p><ul><li><a href="b?c=1">Low</a><img src=x></ul><table><tr><td>6<td>m</table>',
    '/form':
      '<base href="/shop/"><select><option>Small £4<option>Large £6</select><button>Sold out</button><b aria-hidden="true">£9</b><input value="2 kg"><img alt="A pear"><iframe src="map"></iframe><pre><code>one</code> two</pre>',
  });

  expect(small).toBe(
    '# Tides\n\n## Today\n\n-   [Low](URL/b?c=1)\n\n| 6 | m |\n\n[Left out: 1 image or video, and 4 characters of hidden text.]',
  );
  for (const shown of ['Small £4', 'Large £6', 'Sold out', '£9', '2 kg', 'A pear', 'URL/shop/map', 'one two'])
    expect(form).toContain(shown);
});

test('an article comes first, and the 90 priced items beside it follow', async () => {
  const items = Array.from(
    { length: 90 },
    (_, index) => `<li><a href="/${index}">Item</a> €${index}.50</li>`,
  );
  const pages = await fetched({
    '/marked': `<nav><a href="/">Home</a></nav><aside><ul>${items.join('')}</ul></aside><article>${STORY}</article><footer>Cookies</footer>`,
    '/unmarked': `<div class="post">${STORY}</div><div class="sidebar"><ul>${items.join('')}</ul></div>`,
  });

  expect(pages[0]).toMatch(/^The ferry left.*\[The rest of the page:\].*€0\.50.*Cookies.*Home/s);
  expect(pages.map((page) => page.match(/€\d+\.50/g).length)).toEqual([90, 90]);
});

test('a page that needs scripts says so', async () => {
  const results = await fetched({
    '/app':
      '<title>Shop</title><div id="root"></div><noscript>Turn them on</noscript><script src="a.js"></script>',
    '/mixed': `${STORY}<script>prices()</script>`,
    '/data': '<p>Pears</p><script type="application/ld+json">{}</script>',
  });

  expect(results).toEqual(
    matching(
      /Turn them on.*probably needs its scripts/s,
      /noon\.\n\n\[The page's scripts are not run/,
      /^Pears$/,
    ),
  );
});

test('a refresh is followed as a redirect is, unless the page is there to be read', async () => {
  const results = await fetched({
    '/now': `${refresh('0;URL=/elsewhere')}${STORY}`,
    '/quoted': `${refresh("5; url='elsewhere?a=1&amp;b=2'")}Moved`,
    '/header': answer({ 'content-type': 'text/html', refresh: '0; url=/elsewhere' }, 'Moved'),
    '/noscript': `<noscript>${refresh('0; url=/elsewhere')}</noscript>`,
    '/timer': `${refresh('600; url=/sign-out')}Balance`,
    '/article': `${refresh('10; url=/next')}${STORY}`,
    '/itself': `${refresh('0; url=/itself')}Scores`,
    '/comment': `<!-- ${refresh('0; url=/elsewhere')} -->Scores`,
    '/ping': refresh('0; url=/pong'),
    '/pong': answer({ location: '/ping' }, '', 302),
    '/script': refresh('0; url=javascript:go()'),
  });

  expect(results).toEqual([
    ...Array(4).fill('A page.'),
    'Balance\n\n[The page would go on to URL/sign-out by itself.]',
    ...matching(/^The ferry.*go on to URL\/next/s, /^Scores$/, /^Scores$/),
    ...matching(/redirects more than 5/, /redirects more than 5/, /http/),
  ]);
});

test('a binary file is named and never shown, whatever its Content-Type says', async () => {
  const word = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document';
  const files = {
    '[Content_Types].xml': strToU8(`<Types><Override ContentType="${word}.main+xml"/></Types>`),
    'word/document.xml': strToU8(STORY.repeat(10)),
  };
  const docx = Buffer.from(zipSync(files, { level: 0 }));
  const noise = createHash('shake256', { outputLength: 4000 }).update('noise').digest();

  const results = await fetched({
    '/typed': typed(word, docx),
    '/html': typed('text/html', docx),
    '/wide': typed('text/plain; charset=utf-16le', docx),
    '/untyped': answer({}, docx),
    '/pdf': typed('text/plain', '%PDF-1.4\n1 0 obj\n'),
    '/noise': typed('application/json', noise),
    '/wide-noise': typed('text/plain; charset=utf-16le', noise),
    '/late': typed('text/plain', Buffer.concat([Buffer.from(STORY.repeat(3)), noise])),
    '/gone': answer({}, docx, 404),
  });

  expect(results).toEqual([
    ...Array(4).fill('The page could not be read: it is a zip, and not a .docx, .xlsx or .pptx file.'),
    ...matching(
      /PDF is damaged/,
      /binary data/,
      /binary data/,
      /binary data/,
      /^The server answered 404.\n$/,
    ),
  ]);
});

test('text that only resembles a binary file is read', async () => {
  const results = await fetched({
    '/bmw': typed('text/plain', 'BMW,MZ\n'),
    '/log': typed('application/octet-stream', '\x1b[1mok\x1b[0m \x1b[1mok\x1b[0m\0\0\0\0'),
    '/feed': typed('application/atom+xml; charset=latin1', latin1('<?xml version="1.0"?><a>\xe9\x01</a>')),
    '/wide': typed('text/plain', Buffer.from('Osaka and Kyoto', 'utf16le')),
  });

  expect(results).toEqual(matching(/^BMW,MZ/, /ok.*ok/, /<a>é/, /^Osaka and Kyoto$/));
});

test('past the limit on elements, the rest of a page is plain text', async () => {
  const [page] = await fetched({ '/long': `<h2>Top</h2>${'<i></i>'.repeat(15_000)}<h2>End</h2>` });

  expect(page).toMatch(/^## Top\n\n\[The page has too many elements.*\]\n\nEnd$/);
});

test('a page that is not converted in time gives its plain text, and says so', async () => {
  const { deadlineMs } = pageConversion;
  onTestFinished(() => void Object.assign(pageConversion, { deadlineMs }));
  pageConversion.deadlineMs = 1;

  const [page] = await fetched({
    '/slow': '<title>Tides</title><h2>Low &amp; high</h2><style>p{}</style><p>6 <b>m</b>',
  });

  expect(page).toMatch(/^# Tides\n\nLow & high\n6 m\n\n\[This is the page's plain text.*took more than/);
});

test('a document is read as text, whatever its Content-Type says, and may be larger than a page', async () => {
  const results = await fetched({
    '/word': typed('text/html', wordOf(paragraph('Tide'))),
    '/pdf': typed('application/pdf', pdfOf(1, { words: 'Tide', padding: 3_000_000 })),
    '/huge': typed('application/pdf', pdfOf(1, { padding: 21 * 1024 * 1024 })),
  });

  expect(results).toEqual(['Tide', '## Page 1\nTide', expect.stringContaining('over 20 MB')]);
});

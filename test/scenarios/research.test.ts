import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { pdfOf } from '../support/documents.ts';
import { fetching, lastResult, linksFor, research, withPages } from '../support/reader.ts';
import { byKind, plan, say } from '../support/scripts.ts';

test('research follows links to a PDF with no approval, and is answered in the same turn', async () => {
  const { alice, model, outside, at } = await withPages({
    '/ferries': '<a href="/sark">Sark</a>',
    '/sark': '<a href="/times">Times</a>',
    '/times': '<a href="/fares">Fares</a>',
    '/fares': '<a href="/fares.pdf">This year</a>',
    '/fares.pdf': (_, response) => response.end(pdfOf(1, { words: 'Twelve pounds' })),
  });
  model.otherwise = byKind({
    chat: plan(research(`What is the fare? ${at('/ferries')}`), say(`£12, says ${at('/fares.pdf')}`)),
    reader: (request) => (linksFor(request)[0] ? fetching(linksFor(request)[0]) : say(lastResult(request))),
  });

  const run = await alice.ask('What does the ferry to Sark cost?');

  expect(run).toMatchObject({ reply: `£12, says ${at('/fares.pdf')}`, trust: 'untrusted' });
  expect(lastResult(model.requests.at(-1))).toContain('Twelve pounds');
  expect(outside.fetched).toEqual(['/ferries', '/sark', '/times', '/fares', '/fares.pdf']);
  expect([await alice.approvals(), await alice.inbox()]).toEqual([[], []]);
  expect(
    (await alice.get(`${A}/audit`)).items.map(({ tool, decision }) => `${tool} ${decision}`).sort(),
  ).toEqual([...Array(5).fill('web_fetch allow'), 'web_research allow']);
});

import { expect, test } from 'vitest';
import { said } from '../../support/bot-api.ts';
import { A } from '../../support/client.ts';
import { picture } from '../../support/documents.ts';
import { say, use } from '../../support/scripts.ts';
import { OWNER, paired } from './paired.ts';

const attach = (path) => use('attach', { path });

test('a document keeps its name, and the reply brings a picture as a photo and the rest as documents', async () => {
  const { bot, deliver, alice, model } = await paired();
  const chart = await picture().png().toBuffer();
  bot.files.d = Buffer.from('a,b\n1,2\n');
  await alice.write('chart.png', chart);
  await alice.write('März; "1".csv', 'x');
  model.will(attach('chart.png'), attach('März; "1".csv'), say('Here.'));

  await deliver(said(OWNER, undefined, { document: { file_id: 'd', file_name: 'Sales 2026.csv' } }));

  const [{ attachments }] = (await alice.get(`${A}/sessions/main/messages`)).items;
  expect(attachments).toMatchObject([{ name: 'Sales 2026.csv', mediaType: 'text/csv' }]);
  expect(bot.texts()).toEqual(['Here.']);
  expect(bot.uploads).toEqual([
    { method: 'sendPhoto', name: 'chart.png', bytes: chart },
    { method: 'sendDocument', name: 'März_ _1_.csv', bytes: Buffer.from('x') },
  ]);
});

test('a refused photo goes as a document, a refused document holds up no other, and an unsure one is not repeated', async () => {
  const { bot, deliver, alice, model } = await paired();
  await alice.write('chart.png', await picture().png().toBuffer());
  for (const name of ['a', 'b', 'c']) await alice.write(`${name}.csv`, name);
  model.will(...['chart.png', 'a.csv', 'b.csv', 'c.csv'].map(attach), say('NO_REPLY'));
  bot.uploadTroubles.push({ status: 400 }, undefined, { status: 413 }, 'drop');

  await deliver(said(OWNER, 'Go'));

  expect(bot.uploads.map(({ method, name }) => `${method} ${name}`)).toEqual(
    ['chart.png', 'b.csv', 'c.csv'].map((name) => `sendDocument ${name}`),
  );
  expect(bot.texts()).toEqual([
    expect.stringContaining('couldn’t be sent'),
    expect.stringContaining('may not have reached'),
  ]);
});

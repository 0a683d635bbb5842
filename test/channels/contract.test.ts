import { describe, expect, test } from 'vitest';
import { DAY, MINUTE, SECOND } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { attachedTo, picture } from '../support/documents.ts';
import { Fuse } from '../support/faults.ts';
import { tempFolder } from '../support/folders.ts';
import { startServer } from '../support/processes.ts';
import { messagesOf, say, use } from '../support/scripts.ts';
import { recording, startTranscriber } from '../support/speech.ts';
import { pairedOn, SERVICES, startService } from './services.ts';

const asked = async (alice) => (await alice.history()).filter((line) => line.startsWith('user: '));

describe.each(Object.keys(SERVICES))('%s', (name) => {
  test('a message that is delivered twice, or again the next day, makes one run and one reply', async () => {
    const { chat, alice, pass } = await pairedOn(name);
    const message = chat.said('Hello');

    await chat.deliver(message, message);
    await pass(DAY);
    await chat.deliver(message);
    await alice.ask('From the app');

    expect(await asked(alice)).toEqual(['user: Hello', 'user: From the app']);
    expect(chat.news()).toEqual(['Re: Hello']);
  });

  test('messages that come out of order are all answered, and those that wait together are put in order', async () => {
    const world = await pairedOn(name);
    const { chat } = world;
    const [one, two, three, four] = ['One', 'Two', 'Three', 'Four'].map((text) => chat.said(text));

    await chat.deliver(four);
    await world.restart({ working: false });
    for (const message of [three, one, two, three]) await chat.post(message);
    world.startWorking();
    await world.idle();

    expect(await asked(world.alice)).toEqual(['user: Four', 'user: One', 'user: Two', 'user: Three']);
    expect(chat.news()).toEqual(['Re: Four', 'Re: One', 'Re: Two', 'Re: Three']);
  });

  test('a stranger, a group, a wrong signature and a used code start no run', async () => {
    const { chat, model, alice } = await pairedOn(name);

    await chat.say('Hello', { from: 'stranger' });
    await chat.say('Hello', { inGroup: true });
    await chat.say(chat.pairing.text, { from: 'stranger' });
    await chat.deliver({ nonsense: 1 });

    expect((await chat.post(chat.said('Hello'), { key: 'guess' })).status).toBe(401);
    expect([model.requests, await alice.history()]).toEqual([[], []]);
    expect(chat.news()).toEqual([expect.stringContaining('wrong, used or expired')]);
  });

  test('a rate limit and an outage are waited out in order, and what may have arrived is not sent again', async () => {
    const { chat, pass, live } = await pairedOn(name);

    chat.api.troubles.push(chat.rateLimit(30));
    await chat.say('One');
    await chat.say('Two');
    await pass(29 * SECOND);
    expect(chat.news()).toEqual([]);
    await pass(SECOND);
    expect(chat.news()).toEqual(['Re: One', 'Re: Two']);

    chat.api.troubles.push(chat.rateLimit(6), chat.rateLimit(6), { status: 503 }, { status: 503 });
    await chat.say('Three');
    await chat.say('Four');
    await live(10 * MINUTE);
    chat.api.troubles.push('drop');
    await chat.say('Five');

    expect(chat.news()).toEqual([
      'Re: Three',
      'Re: Four',
      'Re: Five',
      expect.stringContaining('may not have reached you'),
    ]);
  });

  test('after a kill at any write, a message has one run, and its reply is sent once or the owner is told', async () => {
    const fuse = new Fuse();
    const world = await pairedOn(name, { around: fuse.around });
    const { chat } = world;
    let write = 0;
    for (let crashed = true; crashed; ) {
      const message = chat.said(`Message ${++write}`);
      fuse.blowAfter(write);
      const { status } = await chat.post(message);
      await Promise.race([fuse.blowing, world.idle()]);
      crashed = fuse.blown;
      await world.kill(fuse);
      // A service sends again only what was not acknowledged.
      await chat.deliver(...(status === 200 ? [] : [message]));

      const outcome = chat
        .news()
        .map((text) => (text === `Re: Message ${write}` ? 'reply' : text.slice(0, 13)));
      expect(['reply', 'A message may', 'reply,A message may'], `after write ${write}`).toContain(
        outcome.join(),
      );
    }
    expect(await asked(world.alice)).toEqual(
      Array.from({ length: write }, (_, index) => `user: Message ${index + 1}`),
    );
  });

  test('a picture, a file and a voice note come in, also through an outage, and files go out', async () => {
    const { chat, model, alice, pass } = await pairedOn(
      name,
      await startTranscriber().then(({ env }) => ({ env })),
    );
    const photo = await picture().png().toBuffer();
    model.otherwise = say('Seen');

    chat.api.downloadTroubles.push(503, 503);
    await chat.say(undefined, { file: { kind: 'picture', bytes: photo } });
    await chat.say('After the picture');
    expect(model.requests).toEqual([]);
    await pass(MINUTE);
    await chat.say(undefined, { file: { kind: 'voice', bytes: recording(2) } });
    await alice.write('report.csv', 'a,b\n');
    model.will(use('attach', { path: 'report.csv' }), say('Here'));
    await chat.say(undefined, { file: { kind: 'file', bytes: Buffer.from('Notes') } });
    chat.api.downloadTroubles.push(404);
    await chat.say(undefined, { file: { kind: 'file', bytes: Buffer.from('Gone') } });

    expect(attachedTo(model.requests[0])).toHaveLength(1);
    expect((await asked(alice)).slice(1, 3)).toEqual(['user: After the picture', 'user: Buy oat milk']);
    expect(messagesOf(model.requests.at(-1))).toContain('notes.txt');
    expect(chat.news().slice(-4)).toEqual([
      '🎙 Buy oat milk',
      'Seen',
      'Here',
      expect.stringContaining('couldn’t open that file'),
    ]);
    expect(chat.api.uploads).toMatchObject([{ name: 'report.csv', bytes: Buffer.from('a,b\n') }]);
  });

  test('text stays text, and a long reply is cut within the limits', async () => {
    const { chat, model } = await pairedOn(name);
    const plain = '2*3*4 and 2**3**4, 5~10 or 20~30, __init__.py <!channel> <at user_id="all"></at> & a_b_c';
    const links = Array.from(
      { length: 200 },
      (_, index) => `**[链接](https://example.com/${'x'.repeat(90)}${index})** "说明"`,
    );
    model.will(say(plain), say(`${links.join('\n')}\n\n\`\`\`\n${'"\n'.repeat(3000)}😀\n\`\`\``));

    await chat.say('Sums');
    expect(chat.news()).toEqual([plain]);
    await chat.say('Long');

    expect(chat.news().join('').replace(/\s/g, '')).toBe(`${'链接"说明"'.repeat(200)}${'"'.repeat(3000)}😀`);
  });

  test('the model is told which earlier answer a message replies to', async () => {
    const { chat, model } = await pairedOn(name);
    model.will(say('Hotel Aurora, €90'), say('Hotel Borealis, €120'));
    await chat.say('One hotel?');
    await chat.say('Another?');

    await chat.say('Book this one', { replyTo: chat.messages().at(-2).id });

    expect(JSON.stringify(model.requests.at(-1).messages.at(-1))).toMatch(
      /is a reply to this.*Hotel Aurora.*Book this one/,
    );
  });

  test("only the owner's button decides an approval, once", async () => {
    const { chat, alice, model } = await pairedOn(name);
    await alice.patch(`${A}/trust`, { levels: { files: 'confirm' } });
    model.will(use('write', { path: 'a.md', content: 'Text' }), say('Asked.'));
    model.otherwise = say('Written.');
    await chat.say('Write it');
    const request = chat.messages().find(({ presses }) => presses);
    const [approve, deny, details] = request.presses;
    chat.news();

    await chat.deliver(chat.pressed(approve, request, 'stranger'));
    const shown = chat.pressed(details, request);
    await chat.deliver(shown);
    await chat.deliver(shown);
    expect(await alice.read('a.md')).toBeUndefined();
    expect(chat.news()).toEqual([expect.stringContaining('"content": "Text"')]);
    for (const press of [approve, approve, deny]) await chat.deliver(chat.pressed(press, request));

    expect(await alice.versions('a.md')).toHaveLength(1);
    expect(chat.news()).toEqual([expect.stringContaining('Written.')]);
  });

  test('a local server connects out, acknowledges what it has stored, and connects again', async () => {
    const chat = await startService(name);
    const { me } = await startServer({ WAKEFUL_HOME: tempFolder(), ...chat.env });
    const { text } = await me.post(`/v1/channels/${name}/pairings`, {});
    const texts = () => chat.messages().map((one) => one.text);

    await expect.poll(chat.isConnected).toBe(true);
    chat.push(chat.said(text));
    await expect.poll(chat.unacknowledged).toBe(0);
    chat.disconnect();
    await expect.poll(chat.isConnected).toBe(true);
    chat.push(chat.said('remember that I like tea'));

    await expect
      .poll(texts)
      .toEqual([expect.stringContaining('paired'), expect.stringContaining('I like tea')]);
    await expect.poll(chat.unacknowledged).toBe(0);
  });
});

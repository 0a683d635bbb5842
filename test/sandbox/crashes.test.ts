import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { Fuse } from '../support/faults.ts';
import { REAL, SIMULATED, startApi, withPrograms } from '../support/programs.ts';
import { plan, resultsOf, say, use } from '../support/scripts.ts';

test.each([
  ['real', 'reads', REAL, ''],
  ['real', 'sends', REAL, '-d 1'],
  ['simulated', 'sends', SIMULATED, '-d 1'],
])(
  'a %s command that %s, killed at any write, leaves all of its changes or none, and sends once',
  async (_, kind, shell, data) => {
    const [api, fuse] = [await startApi(), new Fuse()];
    const world = await withPrograms({
      env: { ...shell, WAKEFUL_FETCH_ALLOW: api.host },
      around: fuse.around,
    });
    const { alice, model } = world;
    await api.addTo(alice, { access: 'write' });
    await alice.patch(`${A}/trust`, { levels: { 'service:api': 'auto' } });
    const outcomes = new Set();

    // The first two writes accept the message and ring for it.
    for (let writes = 3, killed = true; killed; writes++) {
      const [a, b] = [`memory/${writes}-1.md`, `memory/${writes}-2.md`];
      await alice.write(a, 'start\n');
      model.otherwise = plan(
        use('bash', {
          command: `curl -s ${data} ${api.origin}/${writes} >/dev/null; echo once >> ${a}; echo once >> ${b}`,
        }),
        say('Done.'),
      );
      await world.idle();
      fuse.blowAfter(writes);
      const run = await alice.send('Go', { session: `s${writes}` });
      await Promise.race([fuse.blowing, world.idle()]);
      killed = fuse.blown;
      await world.kill(fuse);
      expect(await alice.ended(run)).toMatchObject({ status: 'succeeded' });

      const files = [await alice.read(a), await alice.read(b)];
      const isUnknown = resultsOf(model.requests.at(-1)).at(-1).content.startsWith('Outcome unknown');
      expect(files).toEqual(isUnknown ? ['start\n', undefined] : ['start\nonce\n', 'once\n']);
      outcomes.add(isUnknown);
    }

    const sent = api.calls().filter((call) => call.startsWith('POST'));
    expect(sent).toEqual([...new Set(sent)]);
    expect([...outcomes].sort()).toEqual(kind === 'sends' ? [false, true] : [false]);
  },
);

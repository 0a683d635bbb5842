import { expect, test } from 'vitest';
import { sha256 } from '../../../lib/features/transfer/portable.ts';
import { A } from '../../support/client.ts';
import { newWorld } from '../../support/world.ts';

function importing(user, text) {
  const body = Buffer.from(text);
  const files = [{ path: 'notes.md', sha256: sha256(body), content: body.toString('base64') }];
  return user.post(`${A}/import/files`, { files, source: 'old' }).then(({ outcomes }) => outcomes[0].status);
}

test.each([
  ['its own retry', (alice) => importing(alice, 'Second'), 'unchanged', 'Second'],
  ['the owner', (alice) => alice.write('notes.md', 'Mine'), 'kept', 'Mine'],
])('an import that is overtaken by %s says what became of the file', async (_, overtake, status, text) => {
  const waiting = [];
  const { alice } = await newWorld({
    async around(name, call, [key]) {
      if (name === 'put' && key === 'notes.md') await waiting.pop()?.(alice);
      return call();
    },
  });
  await importing(alice, 'First');
  waiting.push(overtake);

  expect(await importing(alice, 'Second')).toBe(status);
  expect((await alice.request('GET', `${A}/files/notes.md`)).text).toBe(text);
});

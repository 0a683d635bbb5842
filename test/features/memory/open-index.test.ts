import { expect, onTestFinished, test, vi } from 'vitest';
import { MemoryIndex } from '../../../lib/features/memory/indexing/memory-index.ts';
import { withIndex } from '../../../lib/features/memory/indexing/open-index.ts';
import { MINUTE } from '../../../lib/platform/clock.ts';
import { userScope } from '../../../lib/platform/user-scope.ts';
import { newPlatform } from '../../support/storage.ts';

test.each([
  [0, 0, 256],
  [4000, 0, 32],
  [100_000, 0, 16],
  [0, 6, 16],
])(
  'of indexes with %i lines, used %i minutes apart, the last %i stay open',
  async (lineCount, minutes, kept) => {
    const user = userScope(await newPlatform(), 'alice');
    const open = new Set();
    const spy = vi.spyOn(MemoryIndex, 'open').mockImplementation(async (path) => {
      open.add(path);
      return { lineCount, close: () => open.delete(path) };
    });
    onTestFinished(() => spy.mockRestore());

    for (let id = 1; id <= 300; id++) {
      user.clock.moveTo(user.clock.now() + minutes * MINUTE);
      await withIndex(user, { agent: { id: `a${id}` } }, async () => undefined);
    }

    expect(open.size).toBe(kept);
    expect([...open][0]).toContain(`/a${301 - kept}/`);
  },
);

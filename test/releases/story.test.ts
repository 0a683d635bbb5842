import { extract } from 'tar';
import { test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { startModel } from '../support/scripts.ts';
import { pinnedFile, RELEASES } from './pinned.ts';
import { serverOnDisk } from './story/on-disk.ts';
import { RESUMED_AT, scriptSecondHalf, tellSecondHalf } from './story/second-half.ts';
import { startSurroundings } from './story/surroundings.ts';

test.each(RELEASES)(
  'the data folder that %s left when it was killed opens whole, and all its work goes on',
  async (release) => {
    const [home, model, surroundings] = [tempFolder(), await startModel(), await startSurroundings()];
    await extract({ file: pinnedFile(release, 'data.tar.gz'), cwd: home });
    scriptSecondHalf(model);

    const server = await serverOnDisk('.', { home, now: RESUMED_AT, model, surroundings });

    await tellSecondHalf({ server, model, surroundings });
  },
);

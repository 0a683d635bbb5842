import { expect, test } from 'vitest';
import { HEARTBEAT_FILES } from '../../../eval/heartbeat-files.ts';
import { describeReport } from '../../../lib/features/transfer/cli/report.ts';
import { commandClient, folderWith } from '../../support/command-client.ts';
import { say } from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const { text, reading } = HEARTBEAT_FILES.zone;

async function reportWith(small) {
  const world = await newWorld();
  Object.assign(world.model, { small, otherwise: say('HEARTBEAT_OK') });
  const { bring } = await commandClient(world.fetch, world.alice);
  const report = await bring(folderWith({ 'SOUL.md': 'Be brave.', 'HEARTBEAT.md': text }));
  return { report, shown: describeReport(report).join('\n') };
}

test('the report shows how HEARTBEAT.md was read, with the calls and cost of a day', async () => {
  const { report, shown } = await reportWith(smallModel({ checklist: reading }));

  expect(report.heartbeats).toMatchObject([{ agent: 'main', day: { beats: 4 } }]);
  expect(shown).toMatch(/HEARTBEAT.md of main\n {2}Line 2, ".*10:00.*22:00.*\n.*\b4\b.*\$0\.\d\d/);
  expect(shown).not.toContain('await');
});

test('the report names the lines that the model could not read, and where to see them', async () => {
  const { shown } = await reportWith(say('No idea'));

  expect(shown).toMatch(/await their reading.*: 2, 3\..*`wakeful heartbeat --agent main`/s);
});

import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { pinned, pinnedFile, RELEASES } from '../releases/pinned.ts';
import { loadAwsData } from '../releases/story/aws-data.ts';
import { serverOnAws } from '../releases/story/on-aws.ts';
import { RESUMED_AT, scriptSecondHalf, tellSecondHalf } from '../releases/story/second-half.ts';
import { startSurroundings } from '../releases/story/surroundings.ts';
import { lostNames } from '../releases/surface/lost-names.ts';
import { observeStacks, stackLosses } from '../releases/surface/stack.ts';
import { variablesInBundles } from '../releases/surface/variables.ts';
import { assembly } from '../support/deployment.ts';

describe.each(RELEASES)('an upgrade from %s', (release) => {
  test("takes each tenant's settings, replaces no stateful resource, and keeps the outputs", async () => {
    const { tenants, stacks } = pinned(release, 'stack');

    const now = await observeStacks('.', tenants);

    for (const [tenant, was] of Object.entries(stacks))
      expect(stackLosses(was, now[tenant]), tenant).toEqual([]);
  });

  test("leaves the bundles with every variable that the release's had", () => {
    expect(lostNames(pinned(release, 'variables').inBundles, variablesInBundles(assembly()))).toEqual([]);
  });

  test('opens the table and the bucket whole, and all their work goes on', async () => {
    const data = JSON.parse(gunzipSync(readFileSync(pinnedFile(release, 'aws.json.gz'))).toString());
    const surroundings = await startSurroundings();
    const server = await serverOnAws(assembly(), { now: RESUMED_AT, webhook: data.webhook, surroundings });
    const { model, variables } = server.stack;
    scriptSecondHalf(model);

    await loadAwsData(variables, data);
    server.inheritedTimers = data.timers;

    await tellSecondHalf({ server, model, surroundings });
  });
});

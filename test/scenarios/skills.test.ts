import { skillEntry } from '@modelcontextprotocol/server/ext/skills';
import { expect, test } from 'vitest';
import { FEATURES } from '../../lib/app.ts';
import { BUNDLED } from '../../lib/features/skills/bundled.ts';
import { MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { connectMail, startOutside } from '../support/outside.ts';
import { lastMessageOf, resultsOf, systemOf, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

const skill = (name, description, more = '') =>
  `---\nname: ${name}\ndescription: ${description}\n${more}---\nSteps of ${description}. See {baseDir}/more.md.\n`;
const listed = async (user) => (await user.get(`${A}/skills`)).items;

test('each of the six levels can be filled, and hides those below it', async () => {
  const outside = await startOutside();
  const { alice, model, platform } = await newWorld({ env: outside.env });
  await connectMail(alice, outside);
  const served = { 'SKILL.md': skill('research', 'plugin'), 'more.md': 'More of the plugin' };
  outside.skill = { entry: await skillEntry('research', served), files: served };
  await alice.post(`${A}/connectors/mail/skills`);
  await platform
    .blobs('skills/')
    .put('r/SKILL.md', Buffer.from(skill('research', 'managed')), { expect: 'absent', note: '' });
  await alice.request('PUT', '/v1/skills/r/SKILL.md', { body: skill('research', 'personal') });
  await alice.write('.agents/skills/r/skill.md', skill('research', 'project'));
  await alice.write('skills/deep/er/r/SKILL.md', skill('Research', 'workspace'));

  const named = (await listed(alice)).filter(({ name }) => /research/i.test(name));
  expect(named.map(({ source, status }) => `${source} ${status}`)).toEqual([
    'workspace ready',
    ...['project', 'personal', 'managed', 'bundled', 'plugin'].map((source) => `${source} shadowed`),
  ]);
  expect(named[1].problems).toEqual(['It is shadowed by skills/deep/er/r/SKILL.md.']);

  const paths = [...named.map(({ path }) => path), '@plugin/mail/research/more.md', '@personal/../agents/x'];
  model.will({
    tools: [
      ...paths.map((path) => ({ name: 'read', input: { path } })),
      { name: 'write', input: { path: '@managed/r/a.md', content: 'x' } },
    ],
  });
  await alice.ask('Go');
  expect(systemOf(model.requests[0])).toContain('- Research: workspace (skills/deep/er/r/SKILL.md)');
  expect(systemOf(model.requests[0])).not.toContain('Steps of');
  expect(resultsOf(model.requests[1]).map(({ content }) => content)).toEqual(
    [
      /workspace.*\{baseDir\} is skills\/deep\/er\/r/s,
      /of project/,
      /of personal/,
      /of managed/,
      /web_search/,
      /of plugin/,
      /More of the plugin/,
      /refused/,
      /read-only/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );

  await alice.request('DELETE', `${A}/connectors/mail`);
  await alice.request('DELETE', '/v1/skills/r');
  expect((await listed(alice)).filter(({ source }) => source === 'plugin' || source === 'personal')).toEqual(
    [],
  );
});

test('a new skill is told of on the next turn, and a slash invokes it in a chat or a schedule', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  await alice.ask('Hello');
  await alice.write('skills/trips/SKILL.md', skill('plan_trip', 'travel'));
  await alice.write('skills/secret/SKILL.md', skill('secret', 'hiding', 'disable-model-invocation: true\n'));

  await alice.ask('/Plan-Trip to Oslo');
  const told = lastMessageOf(model.requests.at(-1));
  expect(told).toContain('- plan_trip: travel (skills/trips/SKILL.md)');
  expect(told).toContain('Steps of travel. See skills/trips/more.md.');
  expect(told).not.toContain('hiding');
  expect(model.requests[1].system).toEqual(model.requests[0].system);

  await alice.addSchedule({ schedule: { kind: 'at', at: '2026-03-02T09:30:00Z' }, message: '/secret' });
  await world.live(31 * MINUTE);
  expect(lastMessageOf(model.requests.at(-1))).toContain('Steps of hiding');
});

test('a skill that cannot be used says why, hides no other, and is not offered', async () => {
  const { alice, model } = await newWorld();
  const needing = (bin) => `metadata: {"openclaw": {"requires": {"bins": ["${bin}"]}}}\n`;
  await alice.write('skills/research/SKILL.md', '');
  await alice.write('skills/gh/SKILL.md', skill('gh', 'GitHub', needing('gh')));
  await alice.write('skills/jq/SKILL.md', skill('jq', 'JSON', needing('jq')));

  expect((await listed(alice)).slice(0, 3)).toMatchObject([
    { name: 'gh', status: 'unavailable', problems: ['It needs a program that cannot run here: gh.'] },
    { name: 'jq', status: 'ready', problems: [] },
    { name: 'research', status: 'broken', problems: ['It has neither a description nor instructions.'] },
  ]);
  expect((await alice.ask('/gh')).notices).toMatchObject([{ code: 'skill_unavailable' }]);
  expect(systemOf(model.requests[0]).match(/GitHub|JSON|@bundled\/research/g)).toEqual([
    'JSON',
    '@bundled/research',
  ]);
});

test("the agent's own skill is checked as it is written", async () => {
  const { alice, model } = await newWorld();
  const path = 'skills/a/SKILL.md';
  model.will(
    use('write', { path, content: '---\n---\n' }),
    use('write', { path, content: skill('a', 'Use when: asked') }),
  );

  await alice.ask('From now on do it this way');

  expect(resultsOf(model.requests.at(-1))).toMatchObject([
    { is_error: true, content: expect.stringContaining('would not load') },
    { content: expect.stringMatching(/^Saved.*not valid YAML/s) },
  ]);
});

test('the list keeps to its budget, and says which skills it leaves out', async () => {
  const { alice, model, scope } = await newWorld();
  await alice.get(A);
  const blobs = scope().blobs('agents/main/workspace/');
  const put = (index) =>
    blobs.put(`skills/s${index}/SKILL.md`, Buffer.from(skill(`s${index}`, 'word '.repeat(90))), {
      expect: 'absent',
      note: '',
    });
  await Promise.all(Array.from({ length: 160 }, (_, index) => put(index)));

  await alice.ask('Hello');

  const [, ...lines] = model.requests[0].system.at(-1).text.split('\nApprovals:')[0].split('\n');
  expect(lines).toHaveLength(150);
  expect(lines.join('\n').length).toBeLessThanOrEqual(18_000);
  expect(
    (await listed(alice)).filter(({ problems }) => /list of skills is full/.test(problems[0])),
  ).toHaveLength(17);
});

test('the bundled skills are flawless, and name only tools that there are', async () => {
  const { alice } = await newWorld();
  const tools = FEATURES.flatMap((feature) => feature.tools ?? []).map(({ name }) => name);
  const skills = await listed(alice);

  // The simulated shell has no Python.
  expect(skills.flatMap(({ name, problems }) => problems.map((problem) => `${name}: ${problem}`))).toEqual([
    'data-and-documents: It needs a program that cannot run here: python3.',
  ]);
  for (const { path } of skills) {
    const text = BUNDLED.get(path.replace('@bundled/', '')).toString();
    expect(tools).toEqual(
      expect.arrayContaining([...text.matchAll(/`([a-z]+_[a-z]+)`/g)].map(([, name]) => name)),
    );
  }
});

test('of copies of a skill within a level, the top one is used, and the others say so', async () => {
  const { alice, model } = await newWorld();
  await alice.write('skills/bundle/SKILL.md', skill('bundle', 'a pack'));
  for (const folder of ['bundle/skills/plan', 'a/b/plan', 'plan'])
    await alice.write(`skills/${folder}/SKILL.md`, skill('plan', `copy in ${folder}`));

  await alice.ask('/plan');

  const problems = ['It is shadowed by skills/plan/SKILL.md.'];
  expect((await listed(alice)).filter(({ name }) => name === 'plan')).toMatchObject([
    { path: 'skills/plan/SKILL.md', status: 'ready' },
    { path: 'skills/a/b/plan/SKILL.md', status: 'shadowed', problems },
    { path: 'skills/bundle/skills/plan/SKILL.md', status: 'shadowed', problems },
  ]);
  expect(lastMessageOf(model.requests[0])).toContain('Steps of copy in plan.');
});

const A = '/v1/agents/main';

/** All that the API shows each user, as plain data. */
export async function readOutcomes({ diaries }, clients) {
  const outcomes = [];
  for (const [index, diary] of diaries.entries())
    outcomes.push(await readOutcome(clients[index], diary, diaries.at(index - 1)));
  return outcomes;
}

async function readOutcome(client, diary, neighbour) {
  const all = async (path, query = '') => {
    const items = [];
    for (let cursor = ''; cursor !== null; ) {
      const page = await client.get(`${path}?limit=50&cursor=${cursor}${query}`);
      items.push(...page.items);
      cursor = page.nextCursor;
    }
    return items;
  };
  const byKey = async (keys, read) => {
    const found = {};
    for (const key of keys) found[key] = await read(key);
    return found;
  };
  const idsOf = (items) => items.map(({ id }) => id);
  const versionsOf = async (path) => {
    const texts = [];
    for (const { id, deleted } of await all(`${A}/versions/${path}`))
      texts.unshift(deleted ? null : (await client.request('GET', `${A}/files/${path}?version=${id}`)).text);
    return texts;
  };
  const sessions = await byKey(idsOf(await all(`${A}/sessions`)), (id) =>
    all(`${A}/sessions/${id}/messages`),
  );
  const said = Object.values(sessions).flatMap((items) => items.filter(({ role }) => role === 'user'));
  const schedules = await all(`${A}/schedules`);
  const theirs = [
    ...neighbour.messages.flatMap(({ runId }) => (runId ? `/v1/runs/${runId}` : [])).slice(-3),
    ...neighbour.tasks.flatMap(({ id }) => (id ? `${A}/tasks/${id}` : [])).slice(-3),
    ...neighbour.schedules.map(({ id }) => `${A}/schedules/${id}`).slice(-3),
  ];
  return {
    me: await client.get('/v1/me'),
    sessions,
    runs: await byKey(new Set(said.map(({ runId }) => runId)), (id) => client.get(`/v1/runs/${id}`)),
    files: await byKey(
      (await all(`${A}/files`)).map(({ path }) => path),
      client.read,
    ),
    versions: await byKey([...Object.keys(diary.files), 'MEMORY.md'], versionsOf),
    tasks: await all(`${A}/tasks`),
    schedules,
    occurrences: await byKey(idsOf(schedules), async (id) =>
      (await all(`${A}/schedules/${id}/runs`)).reverse(),
    ),
    inbox: await all('/v1/inbox', '&order=asc'),
    held: await all('/v1/inbox/held'),
    usage: await all('/v1/usage'),
    index: await client.get(`${A}/memory/status`),
    found: (await client.search(`${diary.mark} ${neighbour.mark} keep`)).items,
    trespasses: await byKey(theirs, async (path) => (await client.request('GET', path)).status),
  };
}

import { expect } from 'vitest';

export const A = '/v1/agents/main';

/** A user of the API. `fetcher` takes a path and a RequestInit. */
export function clientOf(fetcher, token) {
  const request = async (method, path, { json, body, headers } = {}) => {
    const response = await fetcher(path, {
      method,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(json !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: json === undefined ? body : JSON.stringify(json),
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = bytes.toString();
    const isJson = response.headers.get('content-type')?.includes('json');
    return {
      status: response.status,
      headers: response.headers,
      bytes,
      text,
      body: isJson ? JSON.parse(text) : undefined,
    };
  };
  const ok = async (...args) => {
    const response = await request(...args);
    expect(response.status, response.text).toBeLessThan(300);
    return response;
  };
  const get = async (path) => (await ok('GET', path, { headers: { accept: 'application/json' } })).body;
  const post = async (path, json, headers) => (await ok('POST', path, { json, headers })).body;
  const filePath = (path, agent) =>
    `/v1/agents/${agent}/files/${path.split('/').map(encodeURIComponent).join('/')}`;
  return {
    token,
    request,
    get,
    post,
    patch: async (path, json) => (await ok('PATCH', path, { json })).body,
    send: (text, { agent = 'main', ...more } = {}) => post(`/v1/agents/${agent}/messages`, { text, ...more }),
    /** Sends a message and returns its run once that has ended. */
    ask: (text, { agent = 'main', ...more } = {}) =>
      post(`/v1/agents/${agent}/messages?wait=50`, { text, ...more }),
    ended: (run) => get(`/v1/runs/${run.id}?wait=50`),
    events: async (run) => (await get(`/v1/runs/${run.id}/events`)).items,
    history: async (session = 'main') =>
      (await get(`${A}/sessions/${session}/messages`)).items.map(({ role, text }) => `${role}: ${text}`),
    write: (path, body, agent = 'main') => ok('PUT', filePath(path, agent), { body }),
    remove: (path, agent = 'main') => ok('DELETE', filePath(path, agent)),
    bytes: async (path, agent = 'main') => (await ok('GET', filePath(path, agent))).bytes,
    async read(path, agent = 'main') {
      const response = await request('GET', filePath(path, agent));
      return response.status === 404 ? undefined : response.text;
    },
    search: (q, more = {}) => get(`${A}/memory/search?${new URLSearchParams({ q, ...more })}`),
    addTask: (fields) => post(`${A}/tasks`, fields),
    task: (word) => get(`${A}/tasks/${encodeURIComponent(word)}`),
    tasks: async (query = {}) => (await get(`${A}/tasks?${new URLSearchParams(query)}`)).items,
    editTask: async (word, json) =>
      (await ok('PATCH', `${A}/tasks/${encodeURIComponent(word)}`, { json })).body,
    inbox: async () => (await get('/v1/inbox?order=asc&limit=1000')).items.map(({ text }) => text),
    addSchedule: (fields) => post(`${A}/schedules`, fields),
    runsOf: async ({ id }) => (await get(`${A}/schedules/${id}/runs?limit=1000`)).items.reverse(),
    /** Each inbox item as its time and text. */
    delivered: async () =>
      (await get('/v1/inbox?order=asc&limit=1000')).items.map(
        ({ createdAt, text }) => `${createdAt.slice(5, 16)} ${text}`,
      ),
    approvals: async () => (await get('/v1/approvals')).items,
    versions: async (path) => (await get(`${A}/versions/${path}`)).items,
  };
}

/** The text that a client shows after these events. */
export function shownText(events) {
  let texts = [];
  for (const event of events) {
    if (event.type === 'text') texts.push(event);
    if (event.type === 'reset') texts = texts.filter(({ step }) => step !== event.step);
  }
  return texts.map(({ text }) => text).join('');
}

export function parseSse(text) {
  return [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));
}

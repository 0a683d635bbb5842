import { createRoute, z } from '@hono/zod-openapi';
import { requireAgent } from '../../core/accounts/agents.ts';
import type { Api } from '../../core/feature.ts';
import { AgentParams, IdempotencyHeader, json, jsonBody, problems } from '../../http/api.ts';
import { addCarrierRoutes } from '../../http/carrier-routes.ts';
import { mapPage, pageOf, pageOfRecords, pageQuery, positionOf, takePage } from '../../http/paging.ts';
import { Fault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Card } from './card.ts';
import { taskCarrier } from './carrier.ts';
import { createCard, editCard, theOwner } from './edit.ts';
import { Fields } from './fields.ts';
import { Ledger } from './ledger.ts';
import { type Listing, listCards } from './listing.ts';
import { reopen } from './reopen.ts';
import { addSentinelRoutes } from './sentinel-routes.ts';
import { isEnding, Status } from './status.ts';
import { ChangeRecord, taskKeys } from './store.ts';
import { transact } from './transact.ts';
import { ChangeView, TaskDetail, TaskView, viewChange, viewerOf, viewTask } from './view.ts';

const HISTORY_ON_A_CARD = 50;

const TaskParams = AgentParams.extend({ id: z.string().max(200).openapi({ description: 'Its id or name' }) });
const ListQuery = pageQuery().extend({
  status: z.enum([...Status.options, 'open', 'ended']).optional(),
  q: z.string().max(200).optional().describe('Words that must all be in the title, the goal or the result'),
});

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/tasks',
  summary: 'List tasks',
  request: { params: AgentParams, query: ListQuery },
  responses: {
    200: json('The open ones, oldest first; then the rest, the last to end first', pageOf(TaskView)),
    ...problems,
  },
});

const create = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/tasks',
  summary: 'Create a task',
  request: {
    params: AgentParams,
    headers: IdempotencyHeader,
    body: jsonBody(Fields.omit({ answer: true }).required({ title: true })),
  },
  responses: { 201: json('The card', TaskView), ...problems },
});

const get = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/tasks/{id}',
  summary: 'Get a task',
  request: { params: TaskParams },
  responses: { 200: json(`The card, with its last ${HISTORY_ON_A_CARD} changes`, TaskDetail), ...problems },
});

const patch = createRoute({
  method: 'patch',
  path: '/v1/agents/{agent}/tasks/{id}',
  summary: 'Change a task, answer its question, or cancel it',
  request: { params: TaskParams, body: jsonBody(Fields) },
  responses: { 200: json('The card', TaskView), ...problems },
});

const undo = createRoute({
  method: 'post',
  path: '/v1/agents/{agent}/tasks/{id}/reopen',
  summary: 'Open a task again that has ended',
  request: { params: TaskParams },
  responses: { 200: json('The card', TaskView), ...problems },
});

const history = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/tasks/{id}/history',
  summary: 'List every change to a task',
  request: { params: TaskParams, query: pageQuery() },
  responses: { 200: json('Oldest first', pageOf(ChangeView)), ...problems },
});

export function addRoutes(api: Api): void {
  addSentinelRoutes(api);
  addCarrierRoutes(api, 'tasks', taskCarrier);

  api.openapi(list, async (c) => {
    const query = c.req.valid('query');
    const ledger = await openLedger(c.var.user, c.req.valid('param').agent);
    const cards = await listCards(ledger, { ...query, after: placeAfter(query.cursor) });
    const page = await takePage(
      cards,
      query.limit,
      ({ status, number }) => `${isEnding(status) ? 'ended' : 'open'} ${number}`,
    );
    const viewer = await viewerOf(ledger, page.items);
    return c.json(
      mapPage(page, (card) => viewTask(card, viewer)),
      200,
    );
  });

  api.openapi(create, async (c) => {
    const { agent } = c.req.valid('param');
    const key = c.req.valid('header')['idempotency-key'];
    const id = key === undefined ? undefined : `task_${derivedId(c.var.user.id, agent, key).slice(0, 12)}`;
    const card = await change(c.var.user, agent, async (ledger) => {
      const fields = c.req.valid('json');
      const earlier = id === undefined ? undefined : await ledger.find(id);
      if (earlier && earlier.title !== fields.title)
        throw new Fault('idempotency_key_reused', 'This Idempotency-Key was used for a different task.');
      return earlier ?? createCard(ledger, fields, theOwner(ledger), id ? { id } : {});
    });
    return c.json(card, 201);
  });

  api.openapi(get, async (c) => {
    const { agent, id } = c.req.valid('param');
    const { card, viewer } = await openCard(c.var.user, agent, id);
    const range = { prefix: taskKeys.history(agent, card.id), reverse: true, limit: HISTORY_ON_A_CARD };
    const changes = await c.var.user.records.list(ChangeRecord, range);
    return c.json(
      {
        ...viewTask(card, viewer),
        history: changes.reverse().map(({ value }) => viewChange(value, card, viewer)),
      },
      200,
    );
  });

  api.openapi(patch, async (c) => {
    const { agent, id } = c.req.valid('param');
    const edit = async (ledger: Ledger) =>
      editCard(ledger, await ledger.resolve(id), c.req.valid('json'), theOwner(ledger));
    return c.json(await change(c.var.user, agent, edit), 200);
  });

  api.openapi(undo, async (c) => {
    const { agent, id } = c.req.valid('param');
    const edit = async (ledger: Ledger) => reopen(ledger, await ledger.resolve(id));
    return c.json(await change(c.var.user, agent, edit), 200);
  });

  api.openapi(history, async (c) => {
    const { agent, id } = c.req.valid('param');
    const { card, viewer } = await openCard(c.var.user, agent, id);
    const page = await pageOfRecords(
      c.var.user,
      ChangeRecord,
      taskKeys.history(agent, card.id),
      c.req.valid('query'),
    );
    return c.json(
      mapPage(page, (one) => viewChange(one, card, viewer)),
      200,
    );
  });
}

async function openLedger(user: UserScope, agent: string): Promise<Ledger> {
  return (await Promise.all([requireAgent(user, agent), Ledger.read(user, agent)]))[1];
}

async function openCard(user: UserScope, agent: string, word: string) {
  const ledger = await openLedger(user, agent);
  const card = await ledger.resolve(word);
  return { card, viewer: await viewerOf(ledger, [card]) };
}

/** Commits a change, and returns the card as it was committed, with whatever followed from the change. */
async function change(
  user: UserScope,
  agent: string,
  make: (ledger: Ledger) => Promise<Card>,
): Promise<TaskView> {
  await requireAgent(user, agent);
  const { ledger, value: card } = await transact(user, agent, make);
  const saved = ledger.peek(card.id) ?? card;
  return viewTask(saved, await viewerOf(ledger, [saved]));
}

function placeAfter(cursor: string | undefined): Listing['after'] {
  const [, part, number] = /^(open|ended) (\d{1,10})$/.exec(positionOf(cursor) ?? 'open 0') ?? [];
  if (!part) throw new Fault('invalid_cursor', 'The cursor is not one that this list gave.');
  return { part: part === 'open' ? part : 'ended', number: Number(number) };
}

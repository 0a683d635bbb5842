// The pin is only as good as its comparisons. Each row changes a copy of what 0.1.0 offered.
import { describe, expect, test } from 'vitest';
import { pinned } from './pinned.ts';
import { apiLosses } from './surface/api.ts';
import { commandLosses } from './surface/commands.ts';
import { lostNames } from './surface/lost-names.ts';
import { schemaLosses } from './surface/schema-losses.ts';
import { stackLosses } from './surface/stack.ts';

const set = Object.assign;
const drop = (list, item) => list.splice(list.indexOf(item), 1);

/** `partsOf` names the parts of the copy that the rows change. */
function check({ was, lossesOf, partsOf = (copy) => copy, caught, allowed }) {
  const lossesAfter = (change) => {
    const now = structuredClone(was);
    change(partsOf(now));
    return lossesOf(was, now);
  };
  test.each(Object.entries(caught))('is caught: %s', (loss, change) => {
    expect(lossesAfter(change)).toContainEqual(expect.stringContaining(loss));
  });
  test.each(Object.entries(allowed))('passes: %s', (_, change) => {
    expect(lossesAfter(change)).toEqual([]);
  });
}

describe('a change to the API', () => {
  const MESSAGES = '/v1/agents/{agent}/messages';
  const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
  const { paths, ...rest } = pinned('0.1.0', 'openapi');
  const some = [MESSAGES, '/v1/runs/{id}/events', '/v1/devices', '/healthz'];
  check({
    was: { ...rest, paths: Object.fromEntries(some.map((path) => [path, paths[path]])) },
    lossesOf: apiLosses,
    partsOf({ paths, components: { schemas } }) {
      const bodyOf = (path) => paths[path].post.requestBody.content['application/json'].schema;
      const [send, body, run] = [paths[MESSAGES].post, bodyOf(MESSAGES), schemas.Run];
      const wait = send.parameters.find(({ name }) => name === 'wait');
      const [events, devices] = [schemas.Event.allOf[1].anyOf, bodyOf('/v1/devices').oneOf];
      return { paths, schemas, send, body, run, wait, events, devices, ...body.properties };
    },
    caught: {
      'GET /healthz: is gone': ({ paths }) => delete paths['/healthz'],
      'POST /v1/devices: is gone': ({ paths }) => delete paths['/v1/devices'].post,
      'GET /healthz: needs other credentials': ({ paths }) => delete paths['/healthz'].get.security,
      'The schema Approval: is gone': ({ schemas }) => delete schemas.Approval,
      'query.wait: is gone': ({ send, wait }) => drop(send.parameters, wait),
      'query.wait: is now required': ({ wait }) => set(wait, { required: true }),
      'query.wait: maximum was 3600, and is 60': ({ wait }) => set(wait.schema, { maximum: 60 }),
      'query.wait: minimum was 0, and is 1': ({ wait }) => set(wait.schema, { minimum: 1 }),
      'query.wait: is no longer number': ({ wait }) => set(wait.schema, { type: ['integer', 'null'] }),
      'query.wait: is no longer null': ({ wait }) => set(wait.schema, { type: 'number' }),
      'header.x-new: is now required': ({ send }) =>
        send.parameters.push({ name: 'x-new', in: 'header', required: true, schema: {} }),
      'body: is no longer application/json': ({ send }) => set(send.requestBody, { content: {} }),
      'body.forwarded: is gone': ({ body }) => delete body.properties.forwarded,
      'body.text: is now required': ({ body }) => set(body, { required: ['text'] }),
      'body.mood: is now required': ({ body }) =>
        set(body, { required: ['mood'], properties: { ...body.properties, mood: {} } }),
      'body.whenBusy: is no longer "follow"': ({ whenBusy }) => drop(whenBusy.enum, 'follow'),
      'body.text: is no longer any string': ({ text }) => set(text, { enum: ['hello'] }),
      'body.text: maxLength was 100000, and is 99999': ({ text }) => set(text, { maxLength: 99_999 }),
      'body.text: minLength was not set, and is 1': ({ text }) => set(text, { minLength: 1 }),
      'body.session: pattern was': ({ session }) => set(session, { pattern: '^[a-z]+$' }),
      'body.attachments: maxItems was 20': ({ attachments }) => set(attachments, { maxItems: 5 }),
      'body.attachments[].name: is now required': ({ attachments }) =>
        attachments.items.required.push('name'),
      'POST /v1/devices body': ({ devices }) => devices.pop(),
      'messages 202: is gone': ({ send }) => delete send.responses[202],
      '200.status: is gone': ({ run }) => delete run.properties.status,
      '200.status: is now optional': ({ run }) => drop(run.required, 'status'),
      '200.status: is no longer "failed"': ({ run }) => drop(run.properties.status.enum, 'failed'),
      '200.id: may now be null': ({ run }) => set(run.properties.id, { type: ['string', 'null'] }),
      '200.id: is no longer string': ({ run }) => set(run.properties.id, { type: 'number' }),
      '200.createdAt: is no longer a date-time': ({ run }) => delete run.properties.createdAt.format,
      '200.notices[].code: is gone': ({ run }) => delete run.properties.notices.items.properties.code,
      '200: may now be null': ({ schemas, run }) => set(schemas, { Run: { anyOf: [run, { type: 'null' }] } }),
      '200.session: is gone': ({ schemas, run }) => set(schemas, { Run: { anyOf: [run, object({})] } }),
      'items[].type: is no longer "started"': ({ events }) => events.shift(),
      'items[].text: is now optional': ({ events }) =>
        drop(events.find(({ properties }) => properties.type.enum[0] === 'text').required, 'text'),
    },
    allowed: {
      'a new route': ({ paths, send }) => set(paths, { '/v1/new': { post: send } }),
      'an optional parameter': ({ send }) => send.parameters.push({ name: 'new', in: 'query', schema: {} }),
      'an optional request field': ({ body }) => set(body.properties, { mood: { type: 'string' } }),
      'a request field that is no longer required': ({ attachments }) => delete attachments.items.required,
      'a new choice in a request': ({ whenBusy }) => whenBusy.enum.push('drop'),
      'any string for a choice': ({ whenBusy }) => delete whenBusy.enum,
      'a looser limit': ({ text }) => set(text, { maxLength: 200_000 }),
      'no limit': ({ wait }) => delete wait.schema.maximum,
      'a second type in a request': ({ body, text }) =>
        set(body.properties, { text: { anyOf: [{ type: 'array' }, text] } }),
      'a schema that moves to the components': ({ body, schemas, text }) => {
        schemas.Text = text;
        body.properties.text = { $ref: '#/components/schemas/Text' };
      },
      'a new response field': ({ run }) => {
        run.properties.title = { type: 'string' };
        run.required.push('title');
      },
      'a new status of a run': ({ run }) => run.properties.status.enum.push('paused'),
      'a new kind of event': ({ events }) => events.push(object({ type: { type: 'string', enum: ['new'] } })),
      'events in another order': ({ events }) => events.reverse(),
      'a new response': ({ send }) => set(send.responses, { 409: { description: 'Busy' } }),
    },
  });
});

describe('a change to the commands', () => {
  const flag = { value: 'required', required: false, variadic: false };
  const was = pinned('0.1.0', 'commands');
  was['wakeful chat'].flags['--mood'] = { ...flag, choices: ['calm', 'brisk'] };
  check({
    was,
    lossesOf: commandLosses,
    partsOf: (all) => ({ all, chat: all['wakeful chat'], token: all['wakeful token'] }),
    caught: {
      'wakeful memory forget: is gone': ({ all }) => delete all['wakeful memory forget'],
      'wakeful admin usage: is gone': ({ all }) => delete all['wakeful admin usage'],
      'wakeful chat: now needs a subcommand': ({ chat }) => set(chat, { runsAlone: false }),
      'chat --json: is gone': ({ chat }) => delete chat.flags['--json'],
      'chat --agent: is now required': ({ chat }) => set(chat.flags['--agent'], { required: true }),
      'chat --new: is now required': ({ chat }) => set(chat.flags, { '--new': { ...flag, required: true } }),
      'chat --json: takes its value differently': ({ chat }) => set(chat.flags['--json'], flag),
      'chat --mood: has fewer choices': ({ chat }) => chat.flags['--mood'].choices.pop(),
      'chat --agent: has fewer choices': ({ chat }) => set(chat.flags['--agent'], { choices: ['main'] }),
      'chat, argument 1: is gone': ({ chat }) => chat.arguments.pop(),
      'chat, argument 1: is now required': ({ chat }) => set(chat.arguments[0], { required: true }),
      'chat, argument 1: now takes only one value': ({ chat }) => set(chat.arguments[0], { variadic: false }),
      'token, argument 2: is now required': ({ token }) => token.arguments.push({ required: true }),
    },
    allowed: {
      'a new command': ({ all, token }) => set(all, { 'wakeful new': token }),
      'a new flag': ({ chat }) => set(chat.flags, { '--new': flag }),
      'a new choice': ({ chat }) => chat.flags['--mood'].choices.push('warm'),
      'an optional argument': ({ token }) => token.arguments.push({ required: false }),
      'an argument with another name': ({ token }) => set(token.arguments[0], { name: 'who' }),
    },
  });
});

describe('a change to the exports or the variables', () => {
  const { inCommand, checked } = pinned('0.1.0', 'variables');
  check({
    was: { ...pinned('0.1.0', 'exports'), inCommand, checked },
    lossesOf: lostNames,
    caught: {
      'entries ./cdk: is gone': ({ entries }) => drop(entries, './cdk'),
      './client ApiError: is gone': ({ values }) => drop(values['./client'], 'ApiError'),
      'clientMethods send: is gone': ({ clientMethods }) => drop(clientMethods, 'send'),
      'inCommand WAKEFUL_HOME: is gone': ({ inCommand }) => drop(inCommand, 'WAKEFUL_HOME'),
      'checked WAKEFUL_MAX_STEPS: is gone': ({ checked }) => delete checked.WAKEFUL_MAX_STEPS,
      'WAKEFUL_EFFORT xhigh: is gone': ({ checked }) => drop(checked.WAKEFUL_EFFORT, 'xhigh'),
    },
    allowed: {
      'a new export': ({ values }) => values['./client'].push('Another'),
      'a new choice': ({ checked }) => checked.WAKEFUL_SEARCH.push('another'),
    },
  });
});

describe("a change to a tenant's settings", () => {
  check({
    was: pinned('0.1.0', 'tenant-settings'),
    lossesOf: (was, now) => schemaLosses(was, now, { side: 'input', at: 'settings' }),
    partsOf: (all) => ({ all, ...all.properties }),
    caught: {
      'settings.alarmEmail: is gone': ({ all }) => delete all.properties.alarmEmail,
      'settings.region: is now required': ({ all }) => set(all, { required: ['region'] }),
      'backgroundWorkers: maximum was 1000': ({ backgroundWorkers }) =>
        set(backgroundWorkers, { maximum: 9 }),
      'embedder.kind: is no longer "off"': ({ embedder }) => embedder.oneOf.pop(),
      'variables (its keys): pattern was': ({ variables }) =>
        set(variables.propertyNames, { pattern: '^A$' }),
      'variables.*: maxLength was not set': ({ variables }) =>
        set(variables.additionalProperties, { maxLength: 9 }),
      'variables: now refuses other fields': ({ variables }) =>
        set(variables, { additionalProperties: false }),
    },
    allowed: { 'a new setting': ({ all }) => set(all.properties, { profile: { type: 'string' } }) },
  });
});

describe('a change to the stack', () => {
  const TABLE = 'StorageTableB43FDCE7';
  check({
    was: pinned('0.1.0', 'stack').stacks.pooled,
    lossesOf: stackLosses,
    partsOf: (all) => ({ ...all, table: all.stateful[TABLE] }),
    caught: {
      [`${TABLE}: is gone`]: ({ stateful, table }) => delete set(stateful, { Renamed: table })[TABLE],
      'its KeySchema has changed': ({ table }) => table.KeySchema.pop(),
      'its TableName has changed': ({ table }) => set(table, { TableName: 'named' }),
      'its DeletionPolicy has changed': ({ table }) => set(table, { DeletionPolicy: 'Delete' }),
      'outputs ApiUrl: is gone': ({ outputs }) => drop(outputs, 'ApiUrl'),
      'WAKEFUL_EFFORT=high: is gone': ({ variables }) => drop(variables, 'WAKEFUL_EFFORT=high'),
    },
    allowed: {
      'a new resource': ({ stateful, table }) => set(stateful, { Another: table }),
      'keeping every resource': ({ stateful }) =>
        Object.values(stateful).map((one) => set(one, { DeletionPolicy: 'Retain' })),
    },
  });
});

import { createHmac } from 'node:crypto';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { serve } from './loopback.ts';

const [TOKEN, APP_TOKEN, SIGNING_KEY] = ['xoxb-test', 'xapp-test', 'signing-key'];

/** Slack's Web API and Socket Mode on loopback. It refuses what those refuse, and a refusal fails the test. */
export async function startSlackApi() {
  const slack = {
    sent: [],
    updates: [],
    history: [],
    uploads: [],
    files: {},
    troubles: [],
    troubleFor: (_message) => slack.troubles.shift(),
    downloadTroubles: [],
    acked: [],
    sockets: [],
  };
  const [objections, staged] = [[], {}];
  const methods = {
    'auth.test': () => ({ user_id: 'UBOT', team_id: 'T1' }),
    'apps.connections.open': () => ({ url: sockets.replace('http', 'ws') }),
    'chat.postMessage': (message) => ({ ts: `2000.${String(slack.sent.push(message)).padStart(6, '0')}` }),
    'conversations.history': ({ oldest }) => ({
      messages: slack.history.filter(({ ts }) => ts > oldest).toReversed(),
    }),
    'chat.update': (message) => ({ ts: String(slack.updates.push(message)) }),
    'files.info': ({ file }) => ({
      file: { url_private_download: slack.files[file]?.url ?? `${url}/files/${file}` },
    }),
    'files.getUploadURLExternal': ({ filename, length }) => {
      const id = `F${Object.keys(staged).length}`;
      staged[id] = { name: filename, length: Number(length) };
      return { file_id: id, upload_url: `${url}/upload/${id}` };
    },
    'files.completeUploadExternal': ({ files, ...place }) => {
      const [{ id }] = JSON.parse(files);
      if (staged[id].bytes.length !== staged[id].length) objections.push('the length is wrong');
      slack.uploads.push({ ...staged[id], ...place });
      return { files: [{ id }] };
    },
  };
  const url = await serve(async (request, response) => {
    const [, kind, name] = request.url.split('/');
    const [body, token] = [await buffer(request), request.headers.authorization?.replace('Bearer ', '')];
    const reply = (json) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    if (token !== (name === 'apps.connections.open' ? APP_TOKEN : TOKEN))
      return reply({ ok: false, error: 'invalid_auth' });
    if (kind === 'files')
      return response.writeHead(slack.downloadTroubles.shift() ?? 200).end(slack.files[name]);
    if (kind === 'upload') {
      const form = await new Response(body, { headers: request.headers }).formData();
      staged[name].bytes = Buffer.from(await form.get('body').arrayBuffer());
      return response.end('OK');
    }

    const input = Object.fromEntries(new URLSearchParams(body.toString()));
    if (input.blocks) objections.push(...objectionsTo(name, input));
    const parsed = { ...input, ...(input.blocks && { blocks: JSON.parse(input.blocks) }) };
    const trouble = name === 'chat.postMessage' ? slack.troubleFor(parsed) : undefined;
    if (trouble?.status) return response.writeHead(trouble.status, trouble.headers).end();
    if (trouble?.error) return reply({ ok: false, ...trouble });
    const result = methods[name](parsed);
    return trouble === 'drop' ? response.destroy() : reply({ ok: true, ...result });
  });
  const sockets = await serveSockets((socket) => {
    slack.sockets.push(socket);
    socket.on('message', (data) => slack.acked.push(JSON.parse(data).envelope_id));
    socket.send(JSON.stringify({ type: 'hello' }));
  });
  onTestFinished(() => expect(objections).toEqual([]));

  const secrets = {
    WAKEFUL_SLACK_TOKEN: TOKEN,
    WAKEFUL_SLACK_SIGNING_KEY: SIGNING_KEY,
    WAKEFUL_SLACK_APP_TOKEN: APP_TOKEN,
  };
  const variables = { WAKEFUL_SLACK_URL: `${url}/api/` };
  return Object.assign(slack, { secrets, variables, env: { ...secrets, ...variables } });
}

export function serveSockets(onConnection) {
  return serve(undefined, () => {
    const server = createServer();
    new WebSocketServer({ server }).on('connection', onConnection);
    return server;
  });
}

export const piecesOf = ({ blocks }) =>
  blocks
    .filter(({ type }) => type === 'rich_text')
    .flatMap(({ elements }) => elements.flatMap((one) => one.elements));

function objectionsTo(method, { blocks: json, text, unfurl_links, unfurl_media }) {
  const blocks = JSON.parse(json);
  const buttons = blocks.filter(({ type }) => type === 'actions').map(({ elements }) => elements);
  const faults = {
    no_text: !text,
    'the text would be parsed': /[<>]/.test(text),
    msg_blocks_too_long: json.length > 13_000 || blocks.length > 50,
    'an element is empty': piecesOf({ blocks }).some((piece) => piece.text === ''),
    'too many buttons': buttons.some((row) => row.length === 0 || row.length > 25),
    'a label is too long': buttons.flat().some((one) => one.text.text.length > 75),
    'a link would be fetched':
      method === 'chat.postMessage' && `${unfurl_links}${unfurl_media}` !== 'falsefalse',
  };
  return Object.keys(faults).filter((fault) => faults[fault]);
}

/** A request as Slack signs it. An event is JSON, and anything else is a form. */
export function signedBySlack(payload, now, key = SIGNING_KEY) {
  const form =
    payload.type === 'block_actions' ? { payload: JSON.stringify(payload) } : payload.command && payload;
  const body = form ? String(new URLSearchParams(form)) : JSON.stringify(payload);
  const timestamp = String(Math.floor(now / 1000));
  const signature = `v0=${createHmac('sha256', key).update(`v0:${timestamp}:${body}`).digest('hex')}`;
  return {
    method: 'POST',
    body,
    headers: { 'x-slack-request-timestamp': timestamp, 'x-slack-signature': signature },
  };
}

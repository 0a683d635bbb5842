import { createCipheriv, createHash, randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import protobuf from 'protobufjs';
import { expect, onTestFinished } from 'vitest';
import { serve } from './loopback.ts';
import { serveSockets } from './slack-api.ts';

const [APP_ID, APP_SECRET, TOKEN] = ['cli_0123456789abcdef', 'app-secret', 't-token'];
export const ENCRYPT_KEY = 'encrypt-key';

const Frame = protobuf
  .parse(`syntax = "proto2";
  message Header { required string key = 1; required string value = 2; }
  message Frame {
    required uint32 seq = 1; required uint32 log = 2; required int32 service = 3; required int32 method = 4;
    repeated Header headers = 5; optional bytes payload = 8;
  }`)
  .root.lookupType('Frame');

/** Feishu's API and long connection on loopback. It refuses what those refuse, and a refusal fails the test. */
export async function startFeishuApi() {
  const feishu = {
    sent: [],
    uploads: [],
    files: {},
    troubles: [],
    troubleFor: (_message) => feishu.troubles.shift(),
    downloadTroubles: [],
    acked: [],
    sockets: [],
  };
  const objections = [];
  const url = await serve(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, 'http://feishu');
    const body = await buffer(request);
    const reply = (json, status = 200, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(json));
    const input =
      request.headers['content-type']?.includes('json') && body.length > 0 ? JSON.parse(body) : {};

    if (/endpoint$|internal$/.test(path)) {
      if ((input.app_secret ?? input.AppSecret) !== APP_SECRET)
        return reply({ code: 10014, msg: 'app secret invalid', data: {} });
      const ClientConfig = { PingInterval: 120, ReconnectCount: -1, ReconnectInterval: 1, ReconnectNonce: 0 };
      const data = { URL: `${sockets.replace('http', 'ws')}/?a=1&device_id=1&service_id=1`, ClientConfig };
      return reply({ code: 0, tenant_access_token: TOKEN, expire: 7200, data });
    }
    if (request.headers.authorization !== `Bearer ${TOKEN}`)
      return reply({ code: 99991663, msg: 'Invalid token' }, 400);
    if (path.includes('/resources/')) {
      const key = path.split('/').at(-1);
      if (key.startsWith('img_') !== (searchParams.get('type') === 'image'))
        objections.push('the type is wrong');
      return response.writeHead(feishu.downloadTroubles.shift() ?? 200).end(feishu.files[key]);
    }
    if (/(images|files)$/.test(path)) {
      const { image, file = image, file_name } = fieldsIn(body, request.headers['content-type']);
      const count = feishu.uploads.push({ name: file_name?.toString(), bytes: file });
      return reply({ code: 0, data: image ? { image_key: `img_${count}` } : { file_key: `file_${count}` } });
    }

    objections.push(...objectionsTo(input, body));
    const trouble = feishu.troubleFor({ ...input, content: JSON.parse(input.content) });
    if (trouble?.status)
      return reply({ code: trouble.code, msg: `Error ${trouble.status}` }, trouble.status, trouble.headers);
    const earlier = feishu.sent.find(({ uuid }) => uuid === input.uuid);
    const message = earlier ?? {
      ...input,
      id: `om_sent${++feishu.count}`,
      content: JSON.parse(input.content),
      under: /messages\/(\w+)\/reply/.exec(path)?.[1],
    };
    if (!earlier) feishu.sent.push(message);
    if (trouble === 'fails after') return reply({}, 500);
    return trouble === 'drop' ? response.destroy() : reply({ code: 0, data: { message_id: message.id } });
  });
  const sockets = await serveSockets((socket) => {
    feishu.sockets.push(socket);
    socket.on('message', (data) => {
      const { method, headers, payload } = Frame.decode(data);
      if (method === 1 && JSON.parse(Buffer.from(payload)).code === 200) feishu.acked.push(headers[0].value);
    });
  });
  onTestFinished(() => expect(objections).toEqual([]));

  const secrets = { WAKEFUL_FEISHU_APP_SECRET: APP_SECRET, WAKEFUL_FEISHU_ENCRYPT_KEY: ENCRYPT_KEY };
  const variables = { WAKEFUL_FEISHU_APP_ID: APP_ID, WAKEFUL_FEISHU_URL: url };
  return Object.assign(feishu, { count: 0, secrets, variables, env: { ...secrets, ...variables } });
}

/** The SDK gives a file's part no name, so a standard parser of forms would read its bytes as text. */
function fieldsIn(body, type) {
  const parts = body
    .toString('latin1')
    .split(`--${/boundary=(.*)/.exec(type)[1]}`)
    .slice(1, -1);
  const fields = parts.map((part) => /name="(\w+)".*?\r\n\r\n(.*)\r\n$/s.exec(part));
  return Object.fromEntries(fields.map(([, name, value]) => [name, Buffer.from(value, 'latin1')]));
}

function objectionsTo({ msg_type, content, uuid }, body) {
  const { zh_cn, elements } = JSON.parse(content);
  const faults = {
    'the request is over 30 KB': body.length > 30_000,
    'the uuid is too long': uuid.length > 50,
    'a text would be parsed': msg_type === 'text' || /"(md|lark_md|markdown)"/.test(content),
    'it is empty': (zh_cn?.content ?? elements)?.length === 0,
    'a block of code shares its paragraph': zh_cn?.content.some(
      (row) => row.length > 1 && row.some(({ tag }) => tag === 'code_block'),
    ),
  };
  return Object.keys(faults).filter((fault) => faults[fault]);
}

export function frameOf(id, event) {
  const headers = Object.entries({ message_id: id, type: 'event', sum: '1', seq: '0' }).map(
    ([key, value]) => ({ key, value }),
  );
  return Frame.encode({
    seq: 0,
    log: 0,
    service: 1,
    method: 1,
    headers,
    payload: Buffer.from(JSON.stringify(event)),
  }).finish();
}

/** A request as Feishu encrypts and signs it. */
export function signedByFeishu(payload, now, key = ENCRYPT_KEY) {
  const iv = randomBytes(16);
  const cipher = createCipheriv('aes-256-cbc', createHash('sha256').update(key).digest(), iv);
  const body = JSON.stringify({
    encrypt: Buffer.concat([iv, cipher.update(JSON.stringify(payload)), cipher.final()]).toString('base64'),
  });
  const [timestamp, nonce] = [String(Math.floor(now / 1000)), randomBytes(4).toString('hex')];
  const signature = createHash('sha256')
    .update(timestamp + nonce + key + body)
    .digest('hex');
  return {
    method: 'POST',
    body,
    headers: {
      'x-lark-request-timestamp': timestamp,
      'x-lark-request-nonce': nonce,
      'x-lark-signature': signature,
    },
  };
}

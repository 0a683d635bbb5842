import { buffer, text as readBody } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { serve } from './loopback.ts';

const TOKEN = '123456:test-token';

/** Telegram's Bot API on loopback. It refuses what that refuses, and a refusal fails the test. */
export async function startBotApi() {
  const bot = {
    sent: [],
    /** Each photo and document, as its method, name and bytes. */
    uploads: [],
    /** Every other call, as its method and input. */
    calls: [],
    /** By id. */
    files: {},
    /** What `getUpdates` has yet to have confirmed. */
    waiting: [],
    /** For the next messages: an error's status and parameters, or `drop` to take one and cut the connection. */
    troubles: [],
    troubleFor: (_message) => bot.troubles.shift(),
    uploadTroubles: [],
    downloadTroubles: [],
    texts: () => bot.sent.map(({ text }) => text),
  };
  const objections = [];
  const methods = {
    getMe: () => ({ id: 123456, is_bot: true, username: 'test_bot' }),
    getFile: ({ file_id }) => ({ file_id, file_path: `photos/${file_id}` }),
    sendMessage: (message) => ({ message_id: 1000 + bot.sent.push(message) }),
    async getUpdates({ offset }) {
      const isUnconfirmed = ({ update_id }) => update_id >= offset;
      if (!bot.waiting.some(isUnconfirmed)) await new Promise((resolve) => setTimeout(resolve, 30));
      bot.waiting = bot.waiting.filter(isUnconfirmed);
      return bot.waiting;
    },
  };
  const url = await serve(async (request, response) => {
    const reply = (status, json) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    const refuse = (status, description, parameters) =>
      reply(status, { ok: false, error_code: status, description, parameters });
    const [, isFile, token, name] = /^(\/file)?\/bot([^/]+)\/(.*)/.exec(request.url);
    if (token !== TOKEN) return refuse(401, 'Unauthorized');
    if (isFile)
      return response
        .writeHead(bot.downloadTroubles.shift() ?? 200)
        .end(bot.files[name.replace('photos/', '')]);
    if (['sendPhoto', 'sendDocument', 'sendVoice'].includes(name)) {
      const trouble = bot.uploadTroubles.shift();
      const upload = { method: name, ...fileIn(await buffer(request), request.headers['content-type']) };
      if (trouble?.status) return refuse(trouble.status, `Error ${trouble.status}`);
      if (upload.bytes.length === 0) objections.push('file must be non-empty');
      const result = { message_id: 2000 + bot.uploads.push(upload) };
      return trouble === 'drop' ? response.destroy() : reply(200, { ok: true, result });
    }
    const input = JSON.parse((await readBody(request).catch(() => '')) || '{}');
    const trouble = name === 'sendMessage' ? bot.troubleFor(input) : undefined;
    if (name === 'sendMessage') objections.push(...objectionsTo(input));
    else bot.calls.push({ name, ...input });
    if (trouble?.status) return refuse(trouble.status, `Error ${trouble.status}`, trouble.parameters);
    const result = (await methods[name]?.(input)) ?? true;
    return trouble === 'drop' ? response.destroy() : reply(200, { ok: true, result });
  });
  onTestFinished(() => expect(objections).toEqual([]));
  return Object.assign(bot, {
    token: TOKEN,
    env: { WAKEFUL_TELEGRAM_TOKEN: TOKEN, WAKEFUL_TELEGRAM_URL: url },
  });
}

/** The Bot API takes a file's name unquoted, which a standard parser of forms does not. */
function fileIn(body, type) {
  const parts = body.toString('latin1').split(`\r\n--${/boundary=(.*)/.exec(type)[1]}`);
  const [, name, bytes] = parts
    .map((part) => /filename=([^;\r]*)\r\n.*?\r\n\r\n(.*)/s.exec(part))
    .find(Boolean);
  return { name: Buffer.from(name, 'latin1').toString(), bytes: Buffer.from(bytes, 'latin1') };
}

function objectionsTo({ text, entities = [], parse_mode, link_preview_options, reply_markup }) {
  const buttons = reply_markup?.inline_keyboard.flat() ?? [];
  const faults = {
    'message text is empty': text.trim() === '',
    'message is too long': text.length > 4096,
    'text must be encoded in UTF-8': !text.isWellFormed(),
    'an entity lies outside the text': entities.some(
      ({ offset, length }) => length < 1 || offset + length > text.length,
    ),
    'the text would be parsed': parse_mode !== undefined,
    'a link would be fetched': link_preview_options?.is_disabled !== true,
    BUTTON_DATA_INVALID: buttons.some(({ callback_data }) => Buffer.byteLength(callback_data) > 64),
  };
  return Object.keys(faults).filter((fault) => faults[fault]);
}

let updates = 0;

/** An update that holds a message in a private chat. */
export function said(chat, text, more = {}) {
  const id = ++updates;
  return {
    update_id: id,
    message: {
      message_id: id,
      date: 0,
      from: { id: chat },
      chat: { id: chat, type: 'private' },
      text,
      ...more,
    },
  };
}

export function pressed(chat, data, reply_markup = undefined) {
  return {
    update_id: ++updates,
    callback_query: {
      id: `press${updates}`,
      from: { id: chat },
      data,
      message: { message_id: 1, reply_markup },
    },
  };
}

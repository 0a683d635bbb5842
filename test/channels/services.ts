import { createHmac } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { pressed, said, startBotApi } from '../support/bot-api.ts';
import { frameOf, signedByFeishu, startFeishuApi } from '../support/feishu-api.ts';
import { echo } from '../support/scripts.ts';
import { piecesOf, signedBySlack, startSlackApi } from '../support/slack-api.ts';
import { newWorld } from '../support/world.ts';

let count = 0;

/**
 * Each chat service behind one set of verbs. `said(text, how)` makes a delivery, where `how` may have `from: 'stranger'`,
 * `inGroup`, `file: {kind, bytes}` and `replyTo`, the id of a sent message. A number as `from` is one of many
 * people, each with a chat of their own, and `envelopeOf` says which of them a message is `to`.
 */
export const SERVICES = {
  async telegram() {
    const api = await startBotApi();
    const chatOf = (from) => (from === 'stranger' ? 222 : (from ?? 111));
    const secret = createHmac('sha256', api.token).update('webhook').digest('hex');
    const messageOf = ({ text, reply_markup }, index) => ({
      text,
      id: 1001 + index,
      presses: reply_markup?.inline_keyboard.flat().map(({ callback_data }) => callback_data),
    });
    return {
      api,
      secrets: { WAKEFUL_TELEGRAM_TOKEN: api.token },
      variables: { WAKEFUL_TELEGRAM_URL: api.env.WAKEFUL_TELEGRAM_URL },
      said(text, { from, inGroup, file, replyTo } = {}) {
        const held = { file_id: `file${++count}`, file_name: 'notes.txt' };
        api.files[held.file_id] = file?.bytes;
        return said(chatOf(from), text, {
          ...(inGroup && { chat: { id: chatOf(from), type: 'group' } }),
          ...(file && {
            [{ picture: 'photo', voice: 'voice', file: 'document' }[file.kind]]:
              file.kind === 'picture' ? [held] : held,
          }),
          ...(replyTo && { reply_to_message: { message_id: replyTo, text: api.sent[replyTo - 1001].text } }),
        });
      },
      pressed: (press, _message, from) => pressed(chatOf(from), press),
      signed: (update, _now, key = secret) => ({
        method: 'POST',
        body: JSON.stringify(update),
        headers: { 'x-telegram-bot-api-secret-token': key },
      }),
      messages: () => api.sent.map(messageOf),
      envelopeOf: ({ chat_id, text }) => ({ to: Number(chat_id), text }),
      rateLimit: (seconds) => ({ status: 429, parameters: { retry_after: seconds } }),
      isConnected: () => api.calls.some(({ name }) => name === 'getUpdates'),
      push: (update) => api.waiting.push(update),
      unacknowledged: () => api.waiting.length,
      disconnect: () => undefined,
    };
  },

  async slack() {
    const api = await startSlackApi();
    const chatOf = (from) => (from === 'stranger' ? 'D2' : `D${from ?? 1}`);
    let pushed = 0;
    const messageOf = (message, index) => ({
      ...message,
      id: `2000.${String(index + 1).padStart(6, '0')}`,
      text: piecesOf(message)
        .map(({ text }) => text)
        .join(''),
      presses:
        message.blocks[1] &&
        message.blocks.slice(1).flatMap(({ elements }) => elements.map(({ action_id }) => action_id)),
    });
    return {
      api,
      secrets: api.secrets,
      variables: api.variables,
      said(text, { from, inGroup, file, replyTo, ...more } = {}) {
        const id = `F${++count}`;
        api.files[id] = file?.bytes;
        const files = file && [
          { id, name: 'notes.txt', subtype: file.kind === 'voice' ? 'slack_audio' : undefined },
        ];
        const place = { channel: chatOf(from), channel_type: inGroup ? 'mpim' : 'im', thread_ts: replyTo };
        const ts = `1800000000.${String(count).padStart(6, '0')}`;
        return {
          type: 'event_callback',
          event: { type: 'message', subtype: file && 'file_share', ...place, ts, text, files, ...more },
        };
      },
      pressed: (action_id, { id, blocks }, from) => ({
        type: 'block_actions',
        channel: { id: chatOf(from) },
        actions: [{ action_id, action_ts: String(++count) }],
        message: { ts: id, text: 'Asked', blocks },
      }),
      signed: signedBySlack,
      messages: () => api.sent.map(messageOf),
      envelopeOf: (message) => ({ to: Number(message.channel.slice(1)), text: messageOf(message, 0).text }),
      rateLimit: (seconds) => ({ status: 429, headers: { 'retry-after': seconds } }),
      isConnected: () => api.sockets.length > 0,
      push: (payload) =>
        api.sockets[0].send(JSON.stringify({ type: 'events_api', envelope_id: String(++pushed), payload })),
      unacknowledged: () => pushed - api.acked.length,
      disconnect: () => api.sockets.pop().terminate(),
    };
  },

  async feishu() {
    const api = await startFeishuApi();
    const userOf = (from) => ({ open_id: from === 'stranger' ? 'ou_2' : `ou_${from ?? 1}` });
    const eventOf = (event_type, event) => ({ schema: '2.0', header: { event_type }, event });
    let pushed = 0;
    const messageOf = ({ id, content: { zh_cn, elements } }) => ({
      id,
      text: zh_cn?.content
        .flat()
        .map(({ text }) => text)
        .join(''),
      presses: elements?.flatMap(({ actions }) => actions.map(({ value }) => value.press)),
    });
    return {
      api,
      secrets: api.secrets,
      variables: api.variables,
      said(text, { from, inGroup, file, replyTo, ...more } = {}) {
        const key = `${file?.kind === 'picture' ? 'img' : 'file'}_${++count}`;
        api.files[key] = file?.bytes;
        const [message_type, content] = {
          text: ['text', { text }],
          picture: ['image', { image_key: key }],
          voice: ['audio', { file_key: key }],
          file: ['file', { file_key: key, file_name: 'notes.txt' }],
        }[file?.kind ?? 'text'];
        const message = {
          message_id: `om_${count}`,
          create_time: String(1.8e12 + count),
          chat_type: inGroup ? 'group' : 'p2p',
          parent_id: replyTo,
        };
        return eventOf('im.message.receive_v1', {
          sender: { sender_id: userOf(from), sender_type: 'user' },
          message: { ...message, message_type, content: JSON.stringify(content), ...more },
        });
      },
      pressed: (press, { id }, from) =>
        eventOf('card.action.trigger', {
          token: `c-${++count}`,
          operator: userOf(from),
          action: { value: { press } },
          context: { open_message_id: id },
        }),
      signed: signedByFeishu,
      messages: () => api.sent.map(messageOf),
      envelopeOf: (message) => ({ to: Number(message.receive_id.slice(3)), text: messageOf(message).text }),
      rateLimit: (seconds) => ({
        status: 400,
        code: 99991400,
        headers: { 'x-ogw-ratelimit-reset': seconds },
      }),
      isConnected: () => api.sockets.length > 0,
      // The SDK misses a frame that arrives with the handshake. Feishu sends again what is not acknowledged.
      push(event) {
        const id = String(++pushed);
        const send = () => api.acked.includes(id) || api.sockets[0]?.send(frameOf(id, event));
        const again = setInterval(send, 3000);
        onTestFinished(() => clearInterval(again));
        send();
      },
      unacknowledged: () => pushed - new Set(api.acked).size,
      disconnect: () => api.sockets.pop().terminate(),
    };
  },
};

export async function startService(name) {
  const service = await SERVICES[name]();
  let read = 0;
  return Object.assign(service, {
    name,
    env: { ...service.secrets, ...service.variables },
    /** The texts that have been sent since this was last called. */
    news() {
      const fresh = service.messages().slice(read);
      read += fresh.length;
      return fresh.flatMap(({ text }) => text ?? []);
    },
  });
}

/** Gives a service its webhook in a world, and pairs the user's chat. */
export async function pairIn(world, service, user = world.alice) {
  service.post = (payload, { key, now = world.clock?.now() ?? Date.now() } = {}) =>
    world.fetch(`/channels/${service.name}/webhook`, service.signed(payload, now, key));
  service.deliver = async (...payloads) => {
    for (const { status } of await Promise.all(payloads.map((one) => service.post(one))))
      expect(status).toBe(200);
    await world.idle();
  };
  service.say = (text, how) => service.deliver(service.said(text, how));
  service.pairing = await user.post(`/v1/channels/${service.name}/pairings`, {});
  const code = service.said(service.pairing.text);
  await service.deliver(code);
  await service.deliver(code);
  expect(service.news()).toEqual([expect.stringContaining('now paired')]);
}

/** A world in which Alice has paired a chat on each of these services, and the model echoes. `chat` is the first. */
export async function pairedOn(names, { env, ...options } = {}) {
  const chats = await Promise.all([names].flat().map(startService));
  const world = await newWorld({
    env: Object.assign({}, ...chats.map((one) => one.env), env),
    inProcess: true,
    ...options,
  });
  for (const chat of chats) {
    await pairIn(world, chat);
    await world.pass(1);
  }
  world.model.otherwise = echo;
  return Object.assign(world, { chat: chats[0], chats });
}

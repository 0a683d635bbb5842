import { z } from 'zod';
import type { Settings } from '../../core/runs/settings.ts';
import { SECOND, unlessAborted } from '../../platform/clock.ts';
import type { Platform } from '../../platform/platform.ts';
import { receive, receivePress } from '../index.ts';
import { credentialsOf } from './app.ts';
import { feishu, send } from './channel.ts';
import { card, richText } from './content.ts';
import { incomingOf, MessageEvent } from './incoming.ts';

/** Feishu wants its answer in three seconds, so a call that is made before that is waited for only this long. */
const QUICK_MS = 1.5 * SECOND;

const PressEvent = z.object({
  token: z.string(),
  operator: z.object({ open_id: z.string() }),
  action: z.object({ value: z.object({ press: z.string().max(64) }) }),
  context: z.object({ open_message_id: z.string() }),
});

/**
 * The handlers of the events that we use, for the webhook and the long connection. Each returns the answer to its
 * event. If one throws, the event must be delivered again.
 */
export function handlersFor(
  platform: Platform,
  settings: Settings,
): Record<string, (event: unknown) => Promise<object | undefined>> {
  return {
    async 'im.message.receive_v1'(event) {
      const { data } = MessageEvent.safeParse(event);
      const incoming = data && incomingOf(data);
      const text = incoming && (await receive(platform, feishu.name, incoming));
      const app = text && (await credentialsOf(platform.secrets, settings));
      if (app)
        await unlessAborted(
          AbortSignal.timeout(QUICK_MS),
          send(app, { ...incoming, key: incoming.id }, 'post', richText({ text, entities: [] })),
        );
      return undefined;
    },

    async 'card.action.trigger'(event) {
      const { data } = PressEvent.safeParse(event);
      if (!data) return undefined;
      const press = {
        address: data.operator.open_id,
        id: data.token,
        press: data.action.value.press,
        message: data.context.open_message_id,
      };
      const { answer, left } = (await receivePress(platform, feishu.name, press)) ?? {};
      return answer
        ? {
            toast: { type: 'info', content: answer },
            card: left && { type: 'raw', data: card(left, answer) },
          }
        : undefined;
    },
  };
}

import { type Attachment, filesOf, nameOf } from '../../core/messages/message.ts';
import { Fault } from '../../platform/fault.ts';
import {
  type Button,
  bodyAt,
  type Channel,
  type Destination,
  downloading,
  readFault,
  type Sent,
  type Styled,
  split,
  styler,
} from '../index.ts';
import { type App, openApp } from './app.ts';
import { buttonRows, LIMITS, notificationOf, richText } from './blocks.ts';

export const slack: Channel = {
  name: 'slack',
  titles: { en: 'Slack' },

  async open(secrets, settings) {
    const app = await openApp(secrets, settings);
    if (!app) return undefined;
    const style = await styler();

    return {
      async invitation(code) {
        const { user_id = '', team_id = '' } = await app.api.auth
          .test()
          .catch((error: unknown) => Promise.reject(readFault(app.outcomeOf(error), 'connector_failed')));
        return {
          url: `https://slack.com/app_redirect?${new URLSearchParams({ channel: user_id, team: team_id })}`,
          text: `pair ${code}`,
        };
      },

      download: ({ id }) => downloading(() => openFile(app, id), app.outcomeOf),

      partsOf(to, message) {
        const parts = split(style(message), LIMITS);
        return [
          ...parts.map((part) => ({
            send: () => post(app, to, part, part === parts.at(-1) ? message.buttons : undefined),
          })),
          ...filesOf(message).map((file) => ({
            file,
            sendFile: (body: Buffer) => upload(app, to, file, body),
          })),
        ];
      },
    };
  },
};

export function post(
  { api, outcomeOf }: App,
  { address, thread }: Omit<Destination, 'key'>,
  part: Styled,
  buttons?: Button[][],
): Promise<Sent> {
  return api.chat
    .postMessage({
      channel: address,
      thread_ts: thread,
      text: notificationOf(part.text),
      blocks: [richText(part), ...buttonRows(buttons)],
      mrkdwn: false,
      // Fetching a link for its preview would send out whatever the link holds.
      unfurl_links: false,
      unfurl_media: false,
    })
    .then(({ ts = '' }) => ({ kind: 'sent', id: ts }), outcomeOf);
}

/** Slack shows a picture and plays a recording by itself. It makes the message later, so the id is the file's. */
function upload(
  { api, outcomeOf }: App,
  { address, thread }: Destination,
  file: Attachment,
  body: Buffer,
): Promise<Sent> {
  const place = thread ? { channel_id: address, thread_ts: thread } : { channel_id: address };
  return api
    .filesUploadV2({ ...place, file: body, filename: nameOf(file) })
    .then(({ files }) => ({ kind: 'sent', id: files[0]?.files?.[0]?.id ?? '' }), outcomeOf);
}

/** A file's address is somebody else's if it is a link to Google Drive or the like, and must not be sent our token. */
async function openFile({ api, token }: App, id: string) {
  const address = (await api.files.info({ file: id })).file?.url_private_download ?? '';
  const { origin, protocol, hostname = '' } = URL.parse(address) ?? {};
  const isSlacks =
    origin === new URL(api.slackApiUrl).origin || (protocol === 'https:' && hostname.endsWith('.slack.com'));
  if (!isSlacks) throw new Fault('invalid_request', 'Slack does not hold that file.');
  return bodyAt(address, { authorization: `Bearer ${token}` });
}

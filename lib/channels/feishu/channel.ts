import { type Attachment, filesOf, nameOf } from '../../core/messages/message.ts';
import { isOpus, isPhoto } from '../../core/runs/attachments.ts';
import { derivedId } from '../../platform/ids.ts';
import { type Channel, type Destination, downloading, type Sent, split, styler } from '../index.ts';
import { type Credentials, clientOf, credentialsOf, outcomeOf } from './app.ts';
import { card, LIMITS, richText } from './content.ts';

const MAX_IMAGE_BYTES = 10_000_000;
const MAX_FILE_BYTES = 30_000_000;

export const feishu: Channel = {
  name: 'feishu',
  titles: { en: 'Feishu or Lark', 'zh-Hans': '飞书', 'zh-Hant': '飛書' },

  async open(secrets, settings) {
    const app = await credentialsOf(secrets, settings);
    if (!app) return undefined;
    const style = await styler();

    return {
      async invitation(code) {
        const host = app.domain.includes('larksuite') ? 'applink.larksuite.com' : 'applink.feishu.cn';
        return { url: `https://${host}/client/bot/open?appId=${app.appId}`, text: `pair ${code}` };
      },

      download: ({ id }) => downloading(() => openFile(app, id), outcomeOf),

      partsOf(to, message) {
        const at = (index: number | string) => ({ ...to, key: `${to.key}/${index}` });
        const { buttons = [] } = message;
        return [
          ...split(style(message), LIMITS).map((part, index) => ({
            send: () => send(app, at(index), 'post', richText(part)),
          })),
          ...(buttons.length > 0
            ? [{ send: () => send(app, at('card'), 'interactive', card(buttons)) }]
            : []),
          ...filesOf(message).map((file) => ({
            file,
            sendFile: (body: Buffer) => upload(app, at(file.path), file, body),
          })),
        ];
      },
    };
  },
};

/** Feishu drops a message whose `uuid` it has had within the hour, so a retry after a 5xx cannot double it. */
export async function send(
  app: Credentials,
  { address, thread, key }: Destination,
  type: string,
  value: object,
): Promise<Sent> {
  const content = JSON.stringify(value);
  // A file is given a new key each time that it is uploaded.
  const data = { msg_type: type, content, uuid: derivedId(key, type === 'post' ? content : type) };
  const { message } = (await clientOf(app)).im;
  const request = thread
    ? message.reply({ path: { message_id: thread }, data: { ...data, reply_in_thread: true } })
    : message.create({ params: { receive_id_type: 'open_id' }, data: { ...data, receive_id: address } });
  return request.then(
    ({ code, msg = '', data: sent }): Sent =>
      code === 0 ? { kind: 'sent', id: sent?.message_id ?? '' } : { kind: 'refused', problem: msg },
    outcomeOf,
  );
}

/** Sends a picture so that it shows in the chat, an Opus recording as a voice note, and anything else as a file. */
async function upload(app: Credentials, to: Destination, file: Attachment, body: Buffer): Promise<Sent> {
  if (body.length === 0 || body.length > MAX_FILE_BYTES)
    return { kind: 'refused', problem: 'Feishu takes no file that is empty or over 30 MB.' };
  const { im } = await clientOf(app);
  const isImage = isPhoto(file) && body.length <= MAX_IMAGE_BYTES;
  const uploading = isImage
    ? im.image.create({ data: { image_type: 'message', image: body } })
    : im.file.create({
        data: { file_type: isOpus(file) ? 'opus' : 'stream', file_name: nameOf(file), file: body },
      });

  return uploading.then(
    (keys): Promise<Sent> | Sent =>
      keys
        ? send(app, to, isImage ? 'image' : isOpus(file) ? 'audio' : 'file', keys)
        : { kind: 'refused', problem: 'Feishu did not take the file.' },
    (error: unknown) => {
      const outcome = outcomeOf(error);
      // Nobody sees an upload until it is sent, so one that may have worked is safe to repeat.
      return outcome.kind === 'unknown' ? { kind: 'later', problem: 'Feishu did not answer.' } : outcome;
    },
  );
}

/** A file is known by its message, its type and its key. */
async function openFile(app: Credentials, id: string) {
  const [message_id = '', type = '', file_key = ''] = id.split('/');
  const { messageResource } = (await clientOf(app)).im;
  return (
    await messageResource.get({ path: { message_id, file_key }, params: { type } })
  ).getReadableStream();
}

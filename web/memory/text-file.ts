import { api } from '../core/api.ts';

type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** A file's text, and all that it takes to save it again as it was saved before. */
export interface Base {
  etag: string;
  /** With plain line ends. Undefined if it is not text. */
  text: string | undefined;
  lineEnd: string;
  encoding: Encoding;
  hasMark: boolean;
}

export interface Opened extends Base {
  bytes: Uint8Array<ArrayBuffer>;
}

const BYTE_ORDER_MARK = '\ufeff';

export async function openFile(agent: string, path: string): Promise<Opened> {
  const { bytes, etag } = await api.download('GET /v1/agents/{agent}/files/{path}', { agent, path });
  const start = bytes.subarray(0, 2).join();
  const encoding = start === '255,254' ? 'utf-16le' : start === '254,255' ? 'utf-16be' : 'utf-8';
  const whole = decoded(bytes, encoding);
  const hasMark = whole?.startsWith(BYTE_ORDER_MARK) ?? false;
  const text = whole?.slice(Number(hasMark)).replaceAll('\r\n', '\n');
  return { bytes, etag, text, lineEnd: whole?.includes('\r\n') ? '\r\n' : '\n', encoding, hasMark };
}

/** It is refused with a 412 if the file is no longer `base`. A base with no etag stands for no file. */
export async function saveFile(agent: string, path: string, text: string, base: Base): Promise<void> {
  const whole = (base.hasMark ? BYTE_ORDER_MARK : '') + text.replaceAll('\n', base.lineEnd);
  await api.call('PUT /v1/agents/{agent}/files/{path}', {
    agent,
    path,
    body: encoded(whole, base.encoding),
    headers: base.etag ? { 'if-match': base.etag } : { 'if-none-match': '*' },
  });
}

function decoded(bytes: Uint8Array, encoding: Encoding): string | undefined {
  try {
    const text = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}

/** A browser's encoder knows only UTF-8. */
function encoded(text: string, encoding: Encoding): Uint8Array {
  if (encoding === 'utf-8') return new TextEncoder().encode(text);
  const view = new DataView(new ArrayBuffer(2 * text.length));
  for (let at = 0; at < text.length; at++)
    view.setUint16(2 * at, text.charCodeAt(at), encoding === 'utf-16le');
  return new Uint8Array(view.buffer);
}

import { api } from '../core/api.ts';

export interface Opened {
  bytes: Uint8Array;
  etag: string;
  /** With plain line ends. Undefined if it is not text. */
  text: string | undefined;
  lineEnd: string;
}

export async function openFile(agent: string, path: string): Promise<Opened> {
  const { bytes, etag } = await api.download('GET /v1/agents/{agent}/files/{path}', { agent, path });
  const text = decoded(bytes);
  return {
    bytes,
    etag,
    text: text?.replaceAll('\r\n', '\n'),
    lineEnd: text?.includes('\r\n') ? '\r\n' : '\n',
  };
}

/** It is refused with a 412 if the file is no longer `base`. */
export async function saveFile(agent: string, path: string, text: string, base: Opened): Promise<void> {
  const body = text.replaceAll('\n', base.lineEnd);
  await api.call('PUT /v1/agents/{agent}/files/{path}', {
    agent,
    path,
    body,
    headers: { 'if-match': base.etag },
  });
}

function decoded(bytes: Uint8Array): string | undefined {
  const encoding = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()] ?? 'utf-8';
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { constants, existsSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { BOUNDS } from '../bounds.ts';

export interface Output {
  /** The end that the command writes to. Close it once the command has it. */
  descriptor: number;
  /** Resolves when every writer has gone. Of a long text, it gives the start and the end. */
  text(maxChars: number): Promise<string>;
}

/** Node gives a child sockets, which a script cannot open as /dev/stdout or /dev/stderr. So this is a real pipe. */
export function openOutput(name: string, onExcess: () => void): Output {
  const path = `/tmp/${name}`;
  if (!existsSync(path)) execFileSync('mkfifo', [path]);
  const reader = new Socket({
    fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
    writable: false,
  });
  const closed = once(reader, 'close');
  const chunks: Buffer[] = [];
  let bytes = 0;
  reader.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > BOUNDS.outputBytes) onExcess();
    else chunks.push(chunk);
  });
  return {
    descriptor: openSync(path, constants.O_WRONLY),
    async text(maxChars) {
      await closed;
      const text = Buffer.concat(chunks).toString();
      if (text.length <= maxChars) return text;
      const [start, end] = [text.slice(0, 0.8 * maxChars), text.slice(-0.2 * maxChars)];
      return `${start}\n… [${text.length - maxChars} more characters] …\n${end}`;
    },
  };
}

import { VERSION } from './version.ts';

export type LogFields = Record<string, string | number | boolean | undefined>;

/** Fields hold ids, codes and figures: never a message's text or a secret. */
export type Log = (level: 'info' | 'warn' | 'error', event: string, fields?: LogFields) => void;

export function jsonLog(
  stream: NodeJS.WritableStream,
  more?: (...line: Required<Parameters<Log>>) => object,
): Log {
  // A log on a full disk must not end the process.
  if (stream.listenerCount('error') === 0) stream.on('error', () => undefined);
  return (level, event, fields = {}) => {
    const line = {
      time: new Date().toISOString(),
      level,
      event,
      version: VERSION,
      ...fields,
      ...more?.(level, event, fields),
    };
    stream.write(`${JSON.stringify(line)}\n`);
  };
}

export function errorFields(error: unknown): LogFields {
  if (error instanceof AggregateError && error.errors.length > 0)
    return { ...errorFields(error.errors[0]), errors: error.errors.length };
  if (!(error instanceof Error)) return { error: unquoted(String(error)) };
  const frames = error.stack?.match(/^ {4}at .*$/gm) ?? [];
  return {
    error: [unquoted(String(error)), ...frames].join('\n'),
    cause: error.cause ? unquoted(String(error.cause)) : undefined,
  };
}

/** A parser's or a database's error quotes its input, which may be the user's words. */
function unquoted(message: string): string {
  return message.replace(/(?<!\w)["'`].*["'`]/s, '"…"').slice(0, 500);
}

export type LogFields = Record<string, string | number | boolean | undefined>;

/** Fields hold ids, codes and figures: never a message's text or a secret. */
export type Log = (level: 'info' | 'warn' | 'error', event: string, fields?: LogFields) => void;

export function jsonLog(stream: NodeJS.WritableStream): Log {
  return (level, event, fields) => {
    stream.write(`${JSON.stringify({ time: new Date().toISOString(), level, event, ...fields })}\n`);
  };
}

export function errorFields(error: unknown): LogFields {
  if (!(error instanceof Error)) return { error: String(error) };
  return { error: error.stack ?? error.message, cause: error.cause ? String(error.cause) : undefined };
}

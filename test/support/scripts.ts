import { expect, onTestFinished } from 'vitest';
import { ModelServer } from './model-server.ts';

/** A test fails if the server rejected a request, unless the test has taken that rejection off the list. */
export async function startModel() {
  const model = await new ModelServer().start();
  onTestFinished(() => {
    model.stop();
    expect(model.rejections).toEqual([]);
  });
  return model;
}

export const say = (text, more = {}) => ({ text, ...more });
export const use = (name, input, more = {}) => ({ tools: [{ name, input }], ...more });
export const editOf = (path, oldText, newText) => ({
  name: 'edit',
  input: { path, edits: [{ oldText, newText }] },
});
export const httpError = (status, type, more = {}) => ({ error: { status, type, ...more } });

export const echo = (request) => say(`Re: ${lastWords(request)}`);

/** Picks its step from the transcript, so that it goes on rightly after a crash. */
export function plan(...steps) {
  return ({ messages }) => {
    const asked = messages.findLastIndex(
      ({ role, content }) => role === 'user' && content.at(-1).type === 'text',
    );
    return steps[messages.slice(asked).filter(({ role }) => role === 'assistant').length];
  };
}

/** Which kind of run a request is from. */
export function kindOf(request) {
  const [{ text }] = request.system;
  if (text.startsWith('You are a sub-agent')) return 'task';
  if (text.startsWith('You are a reader')) return 'reader';
  if (text.includes('woken briefly by your heartbeat')) return 'beat';
  return text.includes('now running in the background') ? 'wake' : 'chat';
}

/** A script for each kind of run. */
export function byKind(scripts) {
  return (request) => {
    const script = scripts[kindOf(request)] ?? say('OK');
    return typeof script === 'function' ? script(request) : script;
  };
}

/** The message that the latest turn began with. */
export const askedIn = ({ messages }) =>
  messages.findLast(({ role, content }) => role === 'user' && content.at(-1).type === 'text').content.at(-1)
    .text;

/** A promise, and the function that resolves it. */
export function latch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

export const NEVER = new Promise(() => {});

const blocksOf = (messages) => messages.flatMap(({ content }) => content);
const textIn = (blocks) =>
  blocks
    .map(({ text, content = '' }) => text ?? (Array.isArray(content) ? textIn(content) : content))
    .join('\n');

export const systemOf = (request) => textIn(request.system);
export const messagesOf = (request) => textIn(blocksOf(request.messages));
export const allOf = (request) => `${systemOf(request)}\n${messagesOf(request)}`;
export const lastMessageOf = (request) => textIn(request.messages.at(-1).content);
export const lastWords = (request) => request.messages.at(-1).content.at(-1).text;
export const resultsOf = (request) => blocksOf(request.messages).filter(({ type }) => type === 'tool_result');
export const thinkingOf = (request) => blocksOf(request.messages).filter(({ type }) => type === 'thinking');

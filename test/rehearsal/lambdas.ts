import { execFileSync, fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import pLimit from 'p-limit';

const PAYLOAD_BYTES = 6 * 1024 * 1024;
const MAX_PROCESSES = 4;

/** Lambda's version of Node: this one, `WAKEFUL_NODE_24`, or conda-forge's. */
export function node24() {
  if (process.env.WAKEFUL_NODE_24) return process.env.WAKEFUL_NODE_24;
  if (process.version.startsWith('v24.')) return process.execPath;
  const binary = resolve('.node24/bin/node');
  try {
    if (!existsSync(binary))
      execFileSync(
        'micromamba',
        ['create', '--yes', '--quiet', '--prefix', resolve('.node24'), '-c', 'conda-forge', 'nodejs=24'],
        { stdio: 'inherit' },
      );
  } catch (cause) {
    throw new Error(
      'The rehearsal needs Node 24. Run it with that, set WAKEFUL_NODE_24 to its path, or install micromamba.',
      { cause },
    );
  }
  return binary;
}

function assertPayload(payload) {
  if (Buffer.byteLength(JSON.stringify(payload) ?? '') > PAYLOAD_BYTES)
    throw new Error("It is over Lambda's payload limit.");
  return payload;
}

/** One function. As on Lambda, a process takes one invocation at a time, and is kept warm after it. */
export function lambda({ file, Timeout }, { env, now, onLog, onEnd }) {
  const [idle, busy] = [[], new Set()];
  const limit = pLimit(MAX_PROCESSES);
  const start = () => {
    const child = fork('test/rehearsal/lambda-host.mjs', [file], {
      env: { ...env, LAMBDA_TASK_ROOT: dirname(file) },
      execPath: node24(),
      execArgv: ['--require', './test/support/only-loopback.cjs'],
      stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    });
    createInterface(child.stdout).on('line', (line) => onLog(JSON.parse(line)));
    return child.on('error', () => undefined);
  };
  const run = (event, onChunk) =>
    new Promise((settle, reject) => {
      const child = idle.pop() ?? start();
      const killed = () => busy.delete(child) && reject(new Error('The function was killed.'));
      const heard = ({ chunk, result, error, ...times }) => {
        if (chunk) return onChunk(Buffer.from(chunk, 'base64'));
        child.off('message', heard).off('exit', killed);
        if (busy.delete(child) && !child.killed) idle.push(child);
        onEnd(times);
        return error ? reject(new Error(error)) : settle(result);
      };
      busy.add(child.on('message', heard).once('exit', killed));
      child.send({ event: assertPayload(event), timeoutMs: Timeout * 1000, now: now() });
    });
  const kill = (children) => [...children].map((child) => child.kill('SIGKILL')).length;
  return {
    invoke: (event, onChunk) => limit(() => run(event, onChunk)).then(assertPayload),
    /** Returns how many were at work. */
    killBusy: () => kill(busy),
    /** The next invocation is a cold start. */
    recycle: () => kill([...idle.splice(0), ...busy]),
    close() {
      limit.clearQueue();
      return this.recycle();
    },
  };
}

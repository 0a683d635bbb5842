import { once } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { SECOND } from '../clock.ts';
import { messageOf } from '../fault.ts';
import { type LaunchedRunner, launchRunner } from './bubblewrap.ts';
import { type Ran, RunnerClient } from './runner-client.ts';
import type { SandboxOffer, Toolset } from './sandbox.ts';

const MAX_MS = 30 * SECOND;

/** Each check prints what is wrong.  */
const CHECKS = `
[ "$UID" = 0 ] && echo 'a program ran as root'
[ -e "$CANARY" ] && echo "a program could see the server's files"
(: <>"/dev/tcp/127.0.0.1/$PORT") 2>/dev/null && echo 'a program reached the network'
[ "$(cat labelled)" = outside ] || echo 'a program could not read its workspace'
dd if=labelled iflag=noatime of=/dev/null 2>/dev/null && echo 'a program could read a file unseen'
echo made > made
`;

/** The output of a command is cut, so the list goes to files. */
const INVENTORY = `
IFS=:; for folder in $PATH; do cd "$folder" 2>/dev/null && printf '%s\\n' *; done > /workspace/programs
cd /tmp; python3 -c '
import os, sys
for folder in filter(lambda path: "-packages" in path and os.path.isdir(path), sys.path):
    print(*(name.split(".")[0] for name in os.listdir(folder) if not name.endswith(("-info", ".pth"))), sep="\\n")
' > /workspace/modules
`;

/**
 * Starts a runner, and proves that a program in it can reach neither a file that is put in `folder` nor a listener on
 * this machine's loopback. Only then does it say what the sandbox has.
 */
export async function selfTest({
  diskMb,
  folder,
  launched,
}: {
  diskMb: number;
  folder: string;
  /** A new runner that has been started for this test already. */
  launched?: LaunchedRunner;
}): Promise<SandboxOffer> {
  const canary = join(folder, 'sandbox-self-test');
  const listener = createServer((socket) => socket.destroy());
  let runner: LaunchedRunner | undefined;
  const timer = setTimeout(() => runner?.kill(), MAX_MS);
  try {
    // Even starting it can throw, as it does for the root of a container that has no other user.
    runner = launched ?? launchRunner({ diskMb });
    await Promise.all([writeFile(canary, ''), once(listener.listen(0, '127.0.0.1'), 'listening')]);
    const address = listener.address();
    const client = await RunnerClient.open(runner.stream);
    await client.put(
      { path: 'labelled', stamp: '', etag: '', modifiedAt: undefined, label: 'data' },
      Buffer.from('outside'),
    );
    const ran = await client.run(
      {
        text: CHECKS + INVENTORY,
        variables: { CANARY: canary, PORT: String(typeof address === 'object' && address?.port) },
        ...{
          links: [],
          required: [],
          watchedFolders: [],
          limits: { ms: MAX_MS, memoryMb: 512, processes: 32 },
        },
      },
      async () => ({ status: 403, headers: [], body: Buffer.alloc(0) }),
    );
    const problem = problemIn(ran);
    return problem ? { unavailable: `Its self-test failed: ${problem}.` } : { toolset: toolsetIn(ran) };
  } catch (error) {
    runner?.kill();
    return { unavailable: `Its self-test could not run (${(await runner?.ended) || messageOf(error)}).` };
  } finally {
    clearTimeout(timer);
    runner?.kill();
    listener.close();
    await rm(canary, { force: true });
  }
}

function problemIn(ran: Ran): string | undefined {
  if (ran.stdout !== '') return ran.stdout.trim().replaceAll('\n', ', and ');
  if (linesOf(ran, 'made').join() !== 'made') return ran.stderr.trim() || 'the command did not run';
  return ran.opened.length === 0 ? 'it cannot tell which files a program opens' : undefined;
}

function toolsetIn(ran: Ran): Toolset {
  const names = (file: string) =>
    [...new Set(linesOf(ran, file))].filter((name) => /^[a-z][\w.+-]*$/i.test(name)).sort();
  return { programs: names('programs'), pythonModules: names('modules') };
}

function linesOf({ changes }: Ran, path: string): string[] {
  return (
    changes
      .find(({ message }) => message.path === path)
      ?.body.toString()
      .trim()
      .split('\n') ?? []
  );
}

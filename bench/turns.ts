import type { InstantModel } from './instant-model.ts';
import { servePeer } from './peer.ts';
import { median, residentMib, type Served, serve } from './served.ts';

const STARTS = 5;
const WARM_TURNS = 20;

type Contender = Pick<Served, 'pid' | 'startedAt' | 'stop'> & { turn(text: string): Promise<number> };

export async function warmTurns(server: Pick<Contender, 'turn'>, count = WARM_TURNS): Promise<number> {
  const times: number[] = [];
  for (let turn = 1; turn <= count; turn++) times.push(await server.turn(`What about errand ${turn}?`));
  return median(times);
}

async function sample<Server extends Contender>(
  model: InstantModel,
  server: Server,
  prepare?: (server: Server) => Promise<void>,
) {
  try {
    const ready = residentMib(server.pid);
    model.takePromptBytes();
    await server.turn('Hello');
    const [start, prompt] = [performance.now() - server.startedAt, model.takePromptBytes()];
    await prepare?.(server);
    return {
      'Warm turn, ms': await warmTurns(server),
      'Start to first reply, ms': start,
      'Memory when ready, MiB': ready,
      'Memory after the turns, MiB': residentMib(server.pid),
      'System prompt and tools, bytes': prompt,
    };
  } finally {
    await server.stop();
  }
}

type Figures = Record<string, number>;

function medians(samples: Figures[]): Figures {
  return Object.fromEntries(
    Object.keys(samples[0] ?? {}).map((name) => [
      name,
      Math.round(10 * median(samples.map((one) => one[name] ?? 0))) / 10,
    ]),
  );
}

export const outsideEmbedder = ({ url }: InstantModel) => ({
  WAKEFUL_EMBEDDINGS: 'openai',
  WAKEFUL_EMBEDDINGS_URL: url,
  WAKEFUL_EMBEDDINGS_MODEL: 'instant',
});

export async function measureTurns(model: InstantModel, peer: string | undefined): Promise<void> {
  const month = async (server: Served) => {
    await server.addNotes(30, 30);
    await server.loadReranker();
  };
  const noRecall = (server: Served) => server.setRecall(false);
  const contenders = Object.entries({
    'A new agent, recall off': async () => sample(model, await serve(model), noRecall),
    'A new agent': async () => sample(model, await serve(model)),
    'With notes': async () => sample(model, await serve(model), month),
    'The same, no reranker': async () => sample(model, await serve(model, { WAKEFUL_RERANK: 'off' }), month),
    'The same, embedder outside': async () =>
      sample(model, await serve(model, outsideEmbedder(model)), month),
    ...(peer && { OpenClaw: async () => sample(model, await servePeer(peer, model)) }),
  }).map(([name, take]) => ({ name, take, samples: [] as Figures[] }));
  // In turns, so that a busy minute falls on all alike.
  for (let start = 0; start < STARTS; start++)
    for (const { take, samples } of contenders) samples.push(await take());
  console.table(Object.fromEntries(contenders.map(({ name, samples }) => [name, medians(samples)])));
}

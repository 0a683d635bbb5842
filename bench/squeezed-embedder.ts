import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { onnxEmbedder } from '../lib/platform/local/onnx-embedder.ts';
import { BANDS, squeezed } from '../test/support/squeezed.ts';

const Asked = z.object({ input: z.array(z.string()) });

/** An endpoint with the local model's vectors under an unknown name, and its similarities squeezed into a band. */
export async function startSqueezedEmbedder(band: keyof typeof BANDS, queries: Set<string>) {
  const embedder = onnxEmbedder(undefined, process.env);
  const server = createServer(async (request, response) => {
    const { input } = Asked.parse(await json(request));
    const vectors = await embedder.embed(input, 'passage', new AbortController().signal);
    const data = vectors.map((vector, index) => ({
      index,
      embedding: squeezed([...vector], BANDS[band], queries.has(input[index] ?? '')),
    }));
    response.end(JSON.stringify({ data }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = z.object({ port: z.number() }).parse(server.address());
  return {
    environment: {
      WAKEFUL_EMBEDDINGS: 'openai',
      WAKEFUL_EMBEDDINGS_URL: `http://127.0.0.1:${port}`,
      WAKEFUL_EMBEDDINGS_MODEL: 'squeezed',
    },
    async stop(): Promise<void> {
      server.close().closeAllConnections();
      await embedder.close?.();
    },
  };
}

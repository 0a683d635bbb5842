import { Workspace } from '../../lib/core/workspace/workspace.ts';
import { startOutside } from './outside.ts';
import { plan, resultsOf, say, use } from './scripts.ts';
import { newWorld } from './world.ts';

/** A world in which every turn starts with a search, so that what follows is tainted. */
export async function taintedChat({ snippet = 'A result.', ...options } = {}) {
  const outside = Object.assign(await startOutside(), { snippet });
  const world = await newWorld({ ...options, env: outside.env });
  const { alice, model } = world;
  const willDo = (steps) => {
    const calls = steps.map((step) => ({ tools: [step].flat() }));
    model.otherwise = plan(use('web_search', { query: 'ferries' }), ...calls, say('Done.'));
  };
  return Object.assign(world, {
    outside,
    willDo,

    /** The owner says this, and the model takes these steps. A list is calls made together. */
    async turn(text, steps, more) {
      willDo(steps);
      const run = await alice.ask(text, more);
      const results = resultsOf(model.requests.at(-1)).slice(-steps.flat().length);
      return { run, results: results.map(({ content }) => content) };
    },

    /** Adds a line from outside to the end of a file. */
    async plant(path, line) {
      const workspace = new Workspace(world.scope(), 'main');
      const file = await workspace.read(path);
      const change = { author: 'run:earlier', operation: 'plant', trust: 'untrusted' };
      await workspace.write(path, Buffer.from(`${file.body}${line}\n`), file, change);
    },
  });
}

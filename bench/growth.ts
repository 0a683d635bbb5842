import type { InstantModel } from './instant-model.ts';
import { median, type Served, serve } from './served.ts';
import { outsideEmbedder, warmTurns } from './turns.ts';

const ROUNDS = 9;
const TURNS_A_ROUND = 5;

/** A turn on a long session and on ten years of notes, against one on a new agent in the same warm process. */
export async function measureGrowth(model: InstantModel): Promise<void> {
  const rows: Record<string, object> = {};
  const grown = {
    'Turn 1,000 of a session': (server: Served) => warmTurns(server, 1000),
    'Ten years of notes': (server: Served) => server.addNotes(3650, 10),
  };
  for (const [name, grow] of Object.entries(grown)) {
    const server = await serve(model, outsideEmbedder(model));
    await grow(server);
    await server.indexed();
    await server.call('/v1/agents', { method: 'POST', body: '{"id": "new"}' });
    await server.setRecall(false, 'new');
    const rounds: number[][] = [];
    // In turns, so that a busy moment falls on all three alike.
    while (rounds.length < ROUNDS) {
      await server.setRecall(true);
      const on = await warmTurns(server, TURNS_A_ROUND);
      await server.setRecall(false);
      const off = await warmTurns(server, TURNS_A_ROUND);
      rounds.push([on, off, await warmTurns({ turn: (text) => server.turn(text, 'new') }, TURNS_A_ROUND)]);
    }
    const middle = (column: number) => median(rounds.map((round) => round[column] ?? 0));
    const [withRecall, without, fresh] = [middle(0), middle(1), middle(2)];
    rows[name] = {
      'New, ms': Math.round(fresh),
      'Grown, ms': Math.round(without),
      Ratio: Number((without / fresh).toFixed(2)),
      'With recall, ms': Math.round(withRecall),
      "Recall's share": `${Math.round(100 * (1 - without / withRecall))}%`,
    };
    await server.stop();
  }
  console.table(rows);
}

// An agent's background jobs (indexing, flush, dreaming, forget) come from a queue of their own, one at a time.
export { handler } from './turn.ts';

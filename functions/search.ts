// The memory routes are served by a function of their own, because its bundle carries LanceDB.
export { handler } from './api.ts';

import type { Routes } from '../../generated/routes.ts';

/** A method and a path as the OpenAPI document has them, such as `GET /v1/runs/{id}`. */
export type Route = keyof Routes;
export type Input<R extends Route> = Routes[R]['input'] & { signal?: AbortSignal };
export type Output<R extends Route> = Routes[R]['output'];

/** The input may be left out where nothing in it is required. */
export type Given<R extends Route> = object extends Routes[R]['input']
  ? [input?: Input<R>]
  : [input: Input<R>];

export type ListRoute = Exclude<
  { [R in Route]: Output<R> extends { nextCursor: unknown } ? R : never }[Route],
  'GET /v1/changes'
>;
export type Item<R extends Route> = Output<R> extends { items: (infer One)[] } ? One : never;

export type RunEvent = Item<'GET /v1/runs/{id}/events'>;
export type Change = Item<'GET /v1/changes'>;

/** The general shape of any route's input. Path parameters are further properties beside these. */
export interface Call {
  query?: object;
  headers?: object;
  json?: unknown;
  body?: Uint8Array | string;
  signal?: AbortSignal;
}

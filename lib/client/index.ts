export type * from '../../generated/routes.ts';
export { Client, type NewMessage, type Page } from './client.ts';
export { ApiError, type FieldError, isPassing, Unreachable } from './errors.ts';
export { type FollowOptions, textOf } from './events.ts';
export { type ClientOptions, newKey } from './transport.ts';
export type { Change, Input, Item, Output, Route, RunEvent } from './types.ts';

import type { OpenAPIHono, z } from '@hono/zod-openapi';
import type { Command } from 'commander';
import type { Platform } from '../platform/platform.ts';
import type { ThreadTask } from '../platform/threads.ts';
import type { ports, UserScope } from '../platform/user-scope.ts';
import type { LifecycleHooks } from './lifecycle/hooks.ts';
import type { Behaviour } from './runs/behaviour.ts';
import type { AgentContext } from './runs/contexts.ts';
import type { EventType } from './runs/events.ts';
import type { Settings } from './runs/settings.ts';
import type { FeatureSecret } from './secrets/feature-secret.ts';

export interface ApiEnv {
  /** What Node's server or the Lambda adapter says of the request, before its URL was normalised. */
  Bindings:
    | { incoming?: { url?: string }; event?: { path?: string; requestContext?: { path?: string } } }
    | undefined;
  Variables: {
    /** The only way for a route to reach data. It comes from the verified token. */
    user: UserScope;
    settings: Settings;
    /** The longest that this front can hold a request open. */
    maxHoldMs: number;
    maxResponseBytes: number;
  };
}

export type Api = OpenAPIHono<ApiEnv>;

export interface RouteModule {
  /** Adds routes that need a user's token. `features` includes the core's own parts. */
  addRoutes?(api: Api, features: Feature[]): void;
  /** Adds routes that other services call. Each must prove its user by a secret before it opens their data. */
  addPublicRoutes?(api: Api, platform: Platform, settings: Settings, features: Feature[]): void;
}

export interface CommandModule {
  /** Declares commands. It runs at every start of `wakeful`, so each action must import its own code when it is run. */
  addCommands(program: Command, loadApp: LoadApp): void;
}

/** Loads every feature whole, for a command that needs more than the API. */
export type LoadApp = () => Promise<Feature[]>;

/** All that a feature or a channel brings. It is the default export of its folder's index.ts. */
export interface Feature<Loaded = unknown> extends Behaviour<Loaded>, LifecycleHooks {
  /** The names of the features that this one imports. */
  dependsOn?: string[];
  /** The ports that the feature calls. */
  uses?: (keyof typeof ports)[];

  // Each of these three is needed by one program only, which loads it. Write it as `() => import('./FILE.ts')`.
  routes?(): Promise<RouteModule>;
  commands?(): Promise<CommandModule>;
  threadTasks?(): Promise<{ THREAD_TASKS: ThreadTask<unknown, unknown>[] }>;

  /** The feature's environment variables. They are checked at start-up, and read with `settings.of`. */
  settings?: z.ZodType;
  secrets?: FeatureSecret[];
  events?: EventType[];
  /** The parts that the owner can switch off for one agent. The API has them under the feature's name. */
  switches?: readonly string[];

  /** What the owner can set a trust level for. `KIND:ID` stands for one capability for each thing that they add. */
  capabilities?: string[];
  /** Lists the capabilities of the things that the owner has added. */
  addedCapabilities?(context: AgentContext): Promise<string[]>;

  /** Files that a person may edit in the local data folder. `onChange` runs soon after they do. */
  watchedFiles?: string[];
  /** Runs for as long as a local server does, to fetch what cannot be sent to it. */
  listen?(platform: Platform, settings: Settings, signal: AbortSignal): Promise<void>;
}

/** Infers the type that `onWake` is given from the type that `load` returns. */
export function defineFeature<Loaded>(feature: Feature<Loaded>): Feature<Loaded> {
  return feature;
}

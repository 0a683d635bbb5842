// What a worker and a runner say to each other. The runner imports only the types, so that it starts quickly.
import { z } from 'zod';

export interface Limits {
  ms: number;
  memoryMb: number;
  processes: number;
}

export interface Command {
  text: string;
  variables: Record<string, string>;
  /** Links to make outside the workspace, each as its path and its target. */
  links: [string, string][];
  /** The commands that must exist. One that the system lacks is simulated. */
  required: string[];
  /** The folders of the workspace that hold a labelled name. */
  watchedFolders: string[];
  limits: Limits;
  /** How much of the standard output to return, if not as much as a model is shown. */
  outputChars?: number;
}

/** The kind of file that a labelled one is. */
export const Label = z.enum(['data', 'script']);
export type Label = z.infer<typeof Label>;

export interface CopiedFile {
  path: string;
  /** The token by which the worker will know whether this version is still current. */
  stamp: string;
  etag: string;
  modifiedAt: number | undefined;
  label: Label | undefined;
}

type Headers = [string, string][];

export type ToRunner =
  | { type: 'open' }
  | { type: 'list' }
  | { type: 'put'; file: CopiedFile }
  | { type: 'remove'; paths: string[] }
  /** The body is one part of an archive of packages. The last part is empty. */
  | { type: 'unpack'; id: string | null }
  | { type: 'pack'; id: string }
  | { type: 'run'; command: Command }
  | { type: 'response'; id: number; status: number; headers: Headers };

/** A limit that a command passed, or something that it left which no workspace could hold. */
export const Excess = z.object({
  kind: z.enum([
    'time',
    'memory',
    'processes',
    'disk',
    'output',
    'files',
    'changes',
    'bytes',
    'link',
    'unreadable',
  ]),
  path: z.string().optional(),
});
export type Excess = z.infer<typeof Excess>;

export const FromRunner = z.discriminatedUnion('type', [
  /** `copy` names the state of the files, and `packages` the archive that is unpacked. */
  z.object({ type: z.literal('state'), copy: z.string(), packages: z.string().nullable() }),
  z.object({ type: z.literal('listing'), stamps: z.array(z.tuple([z.string(), z.string()])) }),
  z.object({
    type: z.literal('request'),
    id: z.number(),
    method: z.string(),
    url: z.string(),
    headers: z.array(z.tuple([z.string(), z.string()])),
    /** The kinds of labelled file that the command has opened so far. */
    opened: z.array(Label),
  }),
  z.object({
    type: z.literal('changed'),
    path: z.string(),
    deleted: z.boolean(),
    /** The version that the command began with. */
    etag: z.string().nullable(),
    wasRead: z.boolean(),
    /** Where the new part starts, if the command only added to the end of the file. */
    addedFrom: z.number().optional(),
  }),
  z.object({
    type: z.literal('ended'),
    exitCode: z.number(),
    stdout: z.string(),
    stderr: z.string(),
    /** With an excess, no change is reported, and the runner must not be used again. */
    excess: Excess.optional(),
    opened: z.array(Label),
    listedWatchedFolder: z.boolean(),
    /** What the command left that is thrown away. */
    notKept: z.array(z.object({ path: z.string(), kind: z.enum(['outside', 'link', 'folder']) })),
    packagesChanged: z.boolean(),
    /** The files that have left the copy, because the command touched them. */
    dropped: z.array(z.string()),
    copy: z.string(),
  }),
  /** The body is one part of the archive. The last part is empty, and says what is installed. */
  z.object({
    type: z.literal('packed'),
    installed: z
      .object({
        programs: z.array(z.string()),
        pythonModules: z.array(z.string()),
        nodePackages: z.array(z.string()),
      })
      .optional(),
  }),
]);
export type FromRunner = z.infer<typeof FromRunner>;
export type Sent<Type extends FromRunner['type']> = Extract<FromRunner, { type: Type }>;

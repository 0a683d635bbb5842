import { z } from 'zod';
import { checked, versionRequests } from '../../cli/file-requests.ts';
import type { Client } from '../../client/index.ts';
import { decodeText, shortened } from '../../text/text.ts';
import { requestCheckup } from '../doctor/index.ts';
import { transplantRequests } from '../transplant/index.ts';

const MAX_TEXT_CHARS = 200_000;

const agent = z.string().default('main').describe("The agent's id");
const path = z.string().describe('From the root of the workspace');
const id = z.string().describe("The transplant's id");

export type AddTool = <Shape extends z.ZodRawShape>(
  effect: 'reads' | 'changes',
  name: string,
  description: string,
  shape: Shape,
  run: (input: z.infer<z.ZodObject<Shape>>) => Promise<unknown>,
) => void;

const fileOf = (input: { agent: string; path: string }) => ({
  agent: input.agent,
  path: checked(input.path),
});

export function addAdminTools(tool: AddTool, client: Client): void {
  for (const add of [addInspectionTools, addFileTools, addHistoryTools, addTransplantTools])
    add(tool, client);
}

function addInspectionTools(tool: AddTool, client: Client): void {
  tool('reads', 'list_agents', "List the owner's agents.", {}, () => client.list('GET /v1/agents', {}, 1000));

  tool(
    'changes',
    'doctor',
    'Check the settings, the model key, prompt files, skills, the index, schedules and runs. With fix, mend the last three.',
    { agent, fix: z.boolean().default(false) },
    (input) => requestCheckup(client, input.agent, input.fix),
  );

  tool(
    'reads',
    'context',
    'Show what the next prompt holds, and what each part costs.',
    { agent, session: z.string().default('main') },
    (input) =>
      client.call('GET /v1/agents/{agent}/context', {
        agent: input.agent,
        query: { session: input.session },
      }),
  );

  tool('reads', 'list_skills', 'List skills, each with its path, status and problems.', { agent }, (input) =>
    client.list('GET /v1/agents/{agent}/skills', input),
  );

  tool('reads', 'list_tasks', 'List task cards.', { agent }, (input) =>
    client.list('GET /v1/agents/{agent}/tasks', input, 500),
  );

  tool('reads', 'list_schedules', 'List schedules.', { agent }, (input) =>
    client.list('GET /v1/agents/{agent}/schedules', input, 500),
  );

  tool('reads', 'search_memory', 'Search notes and conversations.', { agent, query: z.string() }, (input) =>
    client.call('GET /v1/agents/{agent}/memory/search', { agent: input.agent, query: { q: input.query } }),
  );
}

function addFileTools(tool: AddTool, client: Client): void {
  tool(
    'reads',
    'list_files',
    "List the workspace's files, 1,000 at a time.",
    { agent, cursor: z.string().default('') },
    (input) =>
      client.call('GET /v1/agents/{agent}/files', { agent: input.agent, query: { cursor: input.cursor } }),
  );

  tool(
    'reads',
    'read_file',
    'Read a text file, with the etag that replacing it needs.',
    { agent, path },
    async (input) => {
      const response = await client.request('GET /v1/agents/{agent}/files/{path}', fileOf(input));
      const text = decodeText(Buffer.from(await response.arrayBuffer()))?.text;
      return {
        etag: response.headers.get('etag'),
        text: text === undefined ? null : shortened(text, MAX_TEXT_CHARS),
      };
    },
  );

  tool(
    'changes',
    'write_file',
    'Write a file. To replace one, give the etag from read_file.',
    { agent, path, content: z.string(), etag: z.string().optional() },
    (input) =>
      client.call('PUT /v1/agents/{agent}/files/{path}', {
        ...fileOf(input),
        body: Buffer.from(input.content),
        headers: input.etag ? { 'if-match': input.etag } : { 'if-none-match': '*' },
      }),
  );

  tool('changes', 'delete_file', 'Delete a file. Its history keeps it.', { agent, path }, (input) =>
    client.call('DELETE /v1/agents/{agent}/files/{path}', fileOf(input)),
  );
}

function addHistoryTools(tool: AddTool, client: Client): void {
  tool('reads', 'file_history', "List a file's versions, and who made each.", { agent, path }, (input) =>
    versionRequests(client, input.agent).versions(input.path, 50),
  );

  tool(
    'reads',
    'diff_version',
    'Show what one version changed.',
    { agent, path, version: z.string().optional() },
    (input) => versionRequests(client, input.agent).diff(input.path, input.version),
  );

  tool(
    'changes',
    'restore_version',
    'Make a file as it was at a version.',
    { agent, path, version: z.string() },
    (input) => versionRequests(client, input.agent).restore(input.path, input.version),
  );
}

function addTransplantTools(tool: AddTool, client: Client): void {
  tool(
    'changes',
    'propose_transplant',
    'Find the lines and files on a subject, to move to another agent. Nothing moves yet; show the owner the items.',
    {
      agent,
      to: z.string(),
      subject: z.string(),
      words: z.array(z.string()).default([]).describe('More words that its lines would hold'),
    },
    ({ to, subject, words, ...input }) =>
      transplantRequests(client, input.agent).propose({ to, subject, words }),
  );

  tool(
    'changes',
    'apply_transplant',
    'Move what was proposed, but for the items numbered in except.',
    { agent, id, except: z.array(z.number()).default([]) },
    (input) => transplantRequests(client, input.agent).apply(input.id, input.except),
  );

  tool('changes', 'undo_transplant', 'Move it back.', { agent, id }, (input) =>
    transplantRequests(client, input.agent).undo(input.id),
  );
}

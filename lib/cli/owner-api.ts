import type { ContextReport } from '../doctor/context.ts';
import type { CheckupView } from '../http/routes/doctor.ts';
import type { DiffView, VersionView } from '../http/routes/history.ts';
import type { SkillView } from '../http/routes/skills.ts';
import type { TransplantView } from '../http/routes/transplants.ts';
import { agentPath, type Client, encodePath } from './client.ts';

const WAIT = 'wait=20';

/** After this many waits, the workers are taken not to be running. */
const CHECKUP_WAITS = 6;

/** What the commands and the admin server both do with one agent. */
export function ownerApi(client: Client, agent: string) {
  const base = agentPath(agent);
  const transplantPath = (id: string) => `${base}/transplants/${encodeURIComponent(id)}`;
  const transplant = async (path: string, json?: object) => {
    let view = await client.json<TransplantView>(`${path}?${WAIT}`, json && { method: 'POST', json });
    while (view.status.endsWith('ing')) view = await client.json(`${transplantPath(view.id)}?${WAIT}`);
    return view;
  };
  return {
    skills: () => client.list<SkillView>(`${base}/skills`, {}, Number.POSITIVE_INFINITY),
    context: (session: string) =>
      client.json<ContextReport>(`${base}/context?${new URLSearchParams({ session })}`),
    versions: (path: string, limit: number) =>
      client.list<VersionView>(`${base}/versions/${encodePath(path)}`, {}, limit),
    diff: (path: string, version: string | undefined) =>
      client.json<DiffView>(
        `${base}/diff/${encodePath(path)}?${new URLSearchParams(version ? { version } : {})}`,
      ),
    restore: (path: string, version: string) =>
      client.call(`${base}/restore`, { method: 'POST', json: { path, version } }),
    transplants: () => client.list<TransplantView>(`${base}/transplants`, {}, 20),
    transplant: (id: string) => transplant(transplantPath(id)),
    propose: (json: { to: string; subject: string; words?: string[] }) =>
      transplant(`${base}/transplants`, json),
    apply: (id: string, except: number[]) => transplant(`${transplantPath(id)}/apply`, { except }),
    undo: (id: string) => transplant(`${transplantPath(id)}/undo`, {}),

    async doctor(fix: boolean): Promise<CheckupView> {
      let view = await client.json<CheckupView>(`${base}/doctor?${WAIT}`, { method: 'POST', json: { fix } });
      for (let waits = 1; view.status === 'pending' && waits < CHECKUP_WAITS; waits++)
        view = await client.json(`${base}/doctor?${WAIT}`);
      const message = 'The API answers, but no worker has done the checkup in two minutes.';
      const advice = "See the server's log. On AWS, see the background queue and its function.";
      return view.status === 'done'
        ? view
        : { ...view, findings: [{ check: 'server', status: 'error', message, advice }] };
    },
  };
}

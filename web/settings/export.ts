import { zipSync } from 'fflate';
import type { Item } from '../../lib/client/index.ts';
import { EXPORT_FORMAT, LAYOUT } from '../../lib/features/transfer/layout.ts';
import { api } from '../core/api.ts';
import { Refusal } from '../core/explain.ts';
import { save } from '../core/save.ts';
import { say } from '../core/say.ts';

/** The folder that `wakeful export` writes, as a zip. It is put together in memory. */
export async function exportAgent(agent: string): Promise<void> {
  const [entries, labels, skipped] = [
    new Map<string, Uint8Array>(),
    new Map<string, object>(),
    new Set<string>(),
  ];
  const addJson = (name: string, value: unknown) =>
    entries.set(name, new TextEncoder().encode(JSON.stringify(value, null, 2)));
  const addFile = async (
    folder: string,
    file: Item<'GET /v1/export/skills'>,
    download: () => Promise<{ bytes: Uint8Array }>,
  ) => {
    if (file.skipped) skipped.add(file.path);
    else
      entries.set(
        folder + file.path,
        file.content === undefined
          ? (await download()).bytes
          : Uint8Array.from(atob(file.content), (byte) => byte.charCodeAt(0)),
      );
  };

  for await (const file of api.each('GET /v1/agents/{agent}/export/files', { agent })) {
    const { path, sha256, untrustedLines, untrustedName } = file;
    await addFile(LAYOUT.workspace, file, () =>
      api.download('GET /v1/agents/{agent}/files/{path}', { agent, path }),
    );
    if (untrustedLines || untrustedName) labels.set(path, { sha256, untrustedLines, untrustedName });
  }
  for await (const file of api.each('GET /v1/export/skills'))
    await addFile(LAYOUT.skills, file, () => api.download('GET /v1/skills/{path}', { path: file.path }));
  for (const { kind } of (await api.list('GET /v1/export/kinds', {})).items)
    addJson(`${kind}.json`, (await api.list(`GET /v1/agents/{agent}/export/${kind}`, { agent })).items);
  const [view, trust, { timezone }] = await Promise.all([
    api.call('GET /v1/agents/{agent}', { agent }),
    api.call('GET /v1/agents/{agent}/trust', { agent }),
    api.call('GET /v1/me'),
  ]);
  addJson(LAYOUT.manifest, { format: EXPORT_FORMAT, agent: view, trust, timezone });
  addJson(LAYOUT.labels, Object.fromEntries(labels));
  save(`${agent}.zip`, zipSync(Object.fromEntries(entries)));
  if (skipped.size > 0)
    throw new Refusal(say('account.skipped', { paths: [...skipped].slice(0, 10).join(', ') }));
}

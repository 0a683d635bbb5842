import { createRoute, z } from '@hono/zod-openapi';
import { requireAgent } from '../../core/accounts/agents.ts';
import type { Api, Feature } from '../../core/feature.ts';
import { missingFile } from '../../core/workspace/owner-changes.ts';
import { assertPath } from '../../core/workspace/paths.ts';
import { AgentParams, json, problems } from '../../http/api.ts';
import { byteResponses, RangeHeader, sendBytes } from '../../http/byte-range.ts';
import { bytes, DeepPath, deep } from '../../http/deep-route.ts';
import { mapPage, pageOf, pageQuery, positionOf, takePage } from '../../http/paging.ts';
import { SkillStatus } from './catalog.ts';
import { examineCatalog } from './readiness.ts';
import { putOnShelf, removeFromShelf } from './shelf-files.ts';
import { personalSkills, SkillSource } from './shelves.ts';

const SkillView = z
  .object({
    name: z.string(),
    description: z.string(),
    source: SkillSource,
    /** The path of the skill's SKILL.md. */
    path: z.string(),
    status: SkillStatus,
    problems: z.array(z.string()),
  })
  .openapi('Skill');

const list = createRoute({
  method: 'get',
  path: '/v1/agents/{agent}/skills',
  summary: "List an agent's skills, with those that cannot be used",
  request: { params: AgentParams, query: pageQuery(1000) },
  responses: { 200: json('The highest level first', pageOf(SkillView)), ...problems },
});

const PERSONAL = '/v1/skills/{path}';
const params = z.object({ path: DeepPath });
const stored = { 204: { description: 'Stored' }, ...problems };

const get = createRoute({
  method: 'get',
  path: PERSONAL,
  summary: 'Read a file of a personal skill',
  request: { params, headers: RangeHeader },
  responses: byteResponses,
});

const put = createRoute({
  method: 'put',
  path: PERSONAL,
  summary: 'Write a file of a personal skill, which all your agents have',
  request: { params, body: { content: bytes } },
  responses: stored,
});

const remove = createRoute({
  method: 'delete',
  path: PERSONAL,
  summary: 'Erase a personal skill by its folder, or one of its files',
  request: { params },
  responses: { 204: { description: 'Erased' }, ...problems },
});

export function addRoutes(api: Api, features: Feature[]): void {
  api.openapi(list, async (c) => {
    const { user } = c.var;
    const { limit, cursor } = c.req.valid('query');
    const agent = await requireAgent(user, c.req.valid('param').agent);
    const views = (await examineCatalog({ user, features }, agent.value)).map((skill, index) => ({
      index,
      view: SkillView.parse({ ...skill, source: skill.shelf.source, path: skill.location }),
    }));
    const page = await takePage(
      views.slice(Number(positionOf(cursor) ?? 0)),
      limit,
      ({ index }) => `${index + 1}`,
    );
    return c.json(
      mapPage(page, ({ view }) => view),
      200,
    );
  });

  api.openapi(deep(api, get), async (c) => {
    const { path } = c.req.valid('param');
    assertPath(path);
    const file = await personalSkills(c.var.user).get(path);
    if (!file) throw missingFile(path);
    return sendBytes(c, file);
  });

  api.openapi(deep(api, put), async (c) => {
    const { user } = c.var;
    await putOnShelf(
      user,
      personalSkills(user),
      c.req.valid('param').path,
      Buffer.from(await c.req.arrayBuffer()),
    );
    return c.body(null, 204);
  });

  api.openapi(deep(api, remove), async (c) => {
    await removeFromShelf(c.var.user, personalSkills(c.var.user), c.req.valid('param').path);
    return c.body(null, 204);
  });
}

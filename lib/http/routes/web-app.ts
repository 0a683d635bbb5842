import { readFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';
import { createRoute, z } from '@hono/zod-openapi';
import type { Api } from '../../core/feature.ts';
import { derivedId } from '../../platform/ids.ts';
import type { Platform } from '../../platform/platform.ts';
import { json, problems } from '../api.ts';
import { branded } from '../brand.ts';

/** Nothing else is ever served as a page or a script. */
const FILES = {
  '': 'text/html; charset=utf-8',
  'app.js': 'text/javascript',
  'app.css': 'text/css',
  'service-worker.js': 'text/javascript',
  'manifest.webmanifest': 'application/manifest+json',
  'icon.svg': 'image/svg+xml',
  'icon-192.png': 'image/png',
  'icon-512.png': 'image/png',
};

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
  'media-src blob:',
  "manifest-src 'self'",
  "worker-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  'trusted-types service-worker',
  "connect-src 'self'",
].join('; ');

const Issuer = z
  .object({
    issuer: z.string(),
    clientId: z.string(),
    authorizationEndpoint: z.string().optional(),
    tokenEndpoint: z.string().optional(),
    endSessionEndpoint: z.string().optional(),
    scopes: z.array(z.string()),
    audience: z.string().optional(),
  })
  .openapi('Issuer');

const signIn = createRoute({
  method: 'get',
  path: '/sign-in',
  summary: 'Learn where to get a token',
  security: [],
  responses: {
    200: json('There is no `oidc` where tokens are local', z.object({ oidc: Issuer.optional() })),
    ...problems,
  },
});

export function webAppRoutes(
  api: Api,
  { identity, profile: { brand } }: Platform,
  folder: URL | undefined,
): void {
  api.openapi(signIn, async (c) => c.json({ oidc: await identity.signIn?.() }, 200));
  if (!folder) return;

  for (const [name, type] of Object.entries(FILES)) {
    let file: Awaited<ReturnType<typeof load>> | undefined;
    api.get(`/${name}`, async (c) => {
      // Without the slash after a gateway's stage, the page's relative addresses would lie outside it.
      const [stage] = (name === '' && c.env?.event?.requestContext?.path?.match(/[\w-]+$/)) || [];
      if (stage) return c.redirect(`${stage}/`);

      file ??= await load(name || 'index.html', folder, brand);
      const { tokenEndpoint } = (name === '' && (await identity.signIn?.())) || {};
      const isZipped = /\bgzip\b/.test(c.req.header('accept-encoding') ?? '');
      const headers = {
        'content-type': brand.icon && name === 'icon.svg' ? 'image/png' : type,
        'content-security-policy': tokenEndpoint ? `${POLICY} ${new URL(tokenEndpoint).origin}` : POLICY,
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'no-referrer',
        'cache-control': 'no-cache',
        vary: 'accept-encoding',
        etag: file.etag,
      };

      if (c.req.header('if-none-match') === file.etag) return c.body(null, 304, headers);
      return isZipped
        ? c.body(file.zipped, 200, { ...headers, 'content-encoding': 'gzip' })
        : c.body(file.body, 200, headers);
    });
  }
}

async function load(name: string, folder: URL, brand: Platform['profile']['brand']) {
  const body = new Uint8Array(await branded(name, await readFile(new URL(name, folder)), brand));
  return { body, zipped: gzipSync(body), etag: `W/"${derivedId(Buffer.from(body).toString('base64'))}"` };
}

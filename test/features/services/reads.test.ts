import { expect, test } from 'vitest';
import { isRead } from '../../../lib/features/services/index.ts';

const service = { readPaths: ['/graphql', '/*/git-upload-pack', '/search/*'] };

function requestOf(line, body = '', headers = {}) {
  const [method, path] = line.split(' ');
  const url = new URL(path, 'https://api.example');
  return { method, url, headers: Object.entries(headers), body: Buffer.from(body) };
}

test.each([
  ['GET /a?payment_method=card&q=mutation(x)'],
  ['HEAD /'],
  ['OPTIONS /'],
  ['POST /graphql', '{"query": "{ payment_method search(text: \\"gene mutation\\") }"}'],
  ['POST /ada/notes.git/git-upload-pack', '0032want 1234'],
  ['POST /search/people?page=2'],
])('%s reads', (...given) => expect(isRead(service, requestOf(...given))).toBe(true));

test.each([
  ['POST /'],
  ['PUT /graphql'],
  ['POST /graphql/other'],
  ['POST /git-upload-pack'],
  ['POST /ada/notes.git/git-receive-pack'],
  ['POST /search/../delete'],
  ['POST /search/..%2Fdelete'],
  ['POST /issues;/git-upload-pack'],
  ['GET /?_method=DELETE'],
  ['GET /?a=1&%5FMethod=DELETE'],
  ['GET /', '', { 'X-HTTP-Method-Override': 'DELETE' }],
  ['GET /', '', { 'x-http-method': 'DELETE' }],
  ['POST /search/a', 'q=1&_method=DELETE'],
  ['POST /search/a', '{"\\u005fmethod": "DELETE"}'],
  ['POST /graphql', '{"query": "\\nmutation Drop\\n{ drop }"}'],
])('%s writes (%#)', (...given) => expect(isRead(service, requestOf(...given))).toBe(false));

test('a POST to a package index, or one too long to search, is a write', () => {
  expect(isRead(undefined, requestOf('GET /graphql'))).toBe(true);
  expect(isRead(undefined, requestOf('POST /graphql'))).toBe(false);
  expect(isRead(service, requestOf('POST /graphql', 'x'.repeat(256 * 1024 + 1)))).toBe(false);
});

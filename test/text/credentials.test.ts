import { expect, test } from 'vitest';
import { credentialsIn, KEY_MARK, withoutCredentials } from '../../lib/text/credentials.ts';

/** Made-up characters, so that no scanner takes this file for a leak. */
const filler = (length) => 'a1B2c3D4e5F6g7H8'.repeat(20).slice(0, length);

const OPAQUE = filler(24);
const block = (gap) =>
  [`-----BEGIN RSA PRIVATE KEY-----`, filler(64), filler(64), 'Qw==', '-----END RSA PRIVATE KEY-----'].join(
    gap,
  );

test.each([
  ['curl -H "Authorization: Bearer §" https://api.example.com', OPAQUE],
  ['Use authorization: bearer §.', 'my-secret-value'],
  ['请用这个：Authorization：Bearer §，谢谢', OPAQUE],
  ['{"Authorization": "Basic §"}', 'c2FtOmh1bnRlcjI='],
  ['{\\"Authorization\\":\\"Token §\\"}', OPAQUE],
  ['Authorization: §', filler(32)],
  ['The header is Bearer § now', OPAQUE],
  ['X-API-Key: §', '0123456789abcdef0123456789abcdef'],
  ['**API key:** `§`', OPAQUE],
  ['export WEATHER_API_KEY="§"', OPAQUE],
  ['DEPLOY_TOKEN=§', OPAQUE],
  ['DB_PASSWORD=§ npm start', 'hunter2!'],
  ['aws_secret_access_key = §', `${filler(20)}/${filler(19)}`],
  ['https://api.example.com/v1?q=rain&api_key=§&units=si', OPAQUE],
  ['postgres://sam:§@db.example.com:5432/main', 'p@ss-word'],
  ['redis://:§@cache.example.com', 'hunter'],
  ['我的密钥是§。', `ghp_${filler(36)}`],
  ['"one\\n§"', `sk-ant-api03-${filler(80)}`],
  ['§', `sk-proj-${filler(48)}`],
  ['(§)', `sk_live_${filler(24)}`],
  ['§', `xoxb-1234567890-${filler(24)}`],
  ['§', `AIza${filler(35)}`],
  ['§', `AKIA${'ABCD2345'.repeat(2)}`],
  ['https://api.telegram.org/bot§/getMe', `123456789:AA${filler(33)}`],
  ['It is §.', `eyJ${filler(20)}.eyJ${filler(40)}.${filler(43)}`],
  ['{"private_key": "§\\n"}', block('\\n')],
  ['DB_PASSWORD=§，然后帮我订明天的机票', 'hunter2!'],
  ['Here: § Thanks', block(' ')],
  ['Cut off: § and so on', `-----BEGIN PRIVATE KEY----- ${filler(64)}`],
])('a credential is left out of %s', (around, value) => {
  const masked = withoutCredentials(around.replace('§', value));

  expect(masked).toBe(around.replace('§', KEY_MARK));
  expect(withoutCredentials(masked)).toBe(masked);
});

test.each([
  'Commit 5bbf543e1c0d9a7f3b2e8d4c6a1f0e9d8c7b6a5f and sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08',
  'Order 123e4567-e89b-12d3-a456-426614174000, task_207bd050273b, IBAN DE89370400440532013000',
  'Prior authorization: PA-2024-001234. Authorization: required. The bearer of this letter may enter.',
  'Send Authorization: Bearer YOUR_TOKEN_HERE, or Authorization: Bearer $TOKEN, or Authorization: Bearer <token>',
  'Authorization: Bearer wakeful_secret_0123456789abcdef01234567',
  'api_key = process.env.WEATHER_API_KEY; X-API-Key: required; the API key: ask Tom for it',
  `ghp_${'x'.repeat(36)} and sk-learn and task-${filler(40)}`,
  `https://example.com:8080/a:b@c?page_token=${OPAQUE} https://example.com:8080?to=tom@example.com`,
  'postgres://user:password@host and https://sam:$PASSWORD@host and git@github.com:sam/notes.git',
  '把https://example.com发给他，邮箱:tom@home.example，再打开http://localhost:3000，抄送ann@home.example',
  'See https://example.com,mail:tom@home.example',
  'access_token = oauth2Client.credentials.access_token; apiKey: process.env.WEATHER_API_KEY_V2',
  'api_key=OAUTH2_WEATHER_API_KEY and auth_token = saved_oauth2_access_token',
  'The Wi-Fi password: sunflower-42-Harbour. 无线密码是 a1B2c3D4e5F6g7H8',
  'A key file starts with -----BEGIN PRIVATE KEY----- and goes on in base64.',
  `-----BEGIN PUBLIC KEY-----\n${filler(64)}\n-----END PUBLIC KEY-----`,
  `https://files.example.com/a.pdf?X-Amz-Credential=AKIA${'ABCD2345'.repeat(2)}%2F2026`,
  'The Wi-Fi password is hunter2, and the door code is 4711.',
])('this is left alone: %s', (text) => {
  expect(withoutCredentials(text)).toBe(text);
});

test('a value that its name gave away is left out where it stands alone too', () => {
  expect(withoutCredentials(`${OPAQUE} goes in X-API-Key: ${OPAQUE}`)).toBe(
    `${KEY_MARK} goes in X-API-Key: ${KEY_MARK}`,
  );
});

test('the lines after a private key keep their numbers', () => {
  expect(withoutCredentials(`${block('\n')}\nThe sixth line`).split('\n')[5]).toBe('The sixth line');
});

test('a credential tells which API it is for and what carries it, where its shape does', () => {
  const text = `X-Auth-Token: ghp_${filler(36)} and ?apikey=${OPAQUE}`;

  expect(credentialsIn(text)).toMatchObject([
    { origin: 'https://api.github.com', place: 'X-Auth-Token' },
    { value: OPAQUE, place: 'apikey' },
  ]);
});

test.each([
  'eyJ',
  'eyJaaaaaaaaa.',
  'sk-ant-',
  '://a:',
  'X-a-',
  'Bearer ',
  ' ',
  '-----BEGIN PRIVATE KEY-----\n',
])('a megabyte of near misses (%j) is scanned to its end', (piece) => {
  const text = piece.repeat(1_000_000 / piece.length);

  expect(withoutCredentials(`${text} X-API-Key: ${OPAQUE}`) === `${text} X-API-Key: ${KEY_MARK}`).toBe(true);
});

test('a private key is left out of a block quote', () => {
  expect(withoutCredentials(`> ${block('\n> ')}\n\nWhat is this?`)).toBe(
    `> ${KEY_MARK}\n\n\n\n\n\nWhat is this?`,
  );
});

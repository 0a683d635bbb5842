import fc from 'fast-check';
import { expect, test } from 'vitest';
import { codeReading } from '../../../lib/features/requirements/reading/read.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';

const read = (name, body) => codeReading.run({ name, body: Buffer.from(body) });
const needsOf = (name, body) =>
  read(name, body)
    .requirements.map(({ kind, names }) => `${kind} ${names.join('|')}`)
    .sort();

const PYTHON = `"""Fetches tides. See https://docs.tides.test
import nothing
"""
import os, json, numpy as np
from urllib.request import urlopen
from bs4.element import Tag  # import unused
try:
    import ujson
except ImportError:
    ujson = None
try:
    import yaml
except ImportError:
    print("Install PyYAML")
    sys.exit(1)
if os.name == "nt":
    import win32api
API = os.getenv("TIDES_URL", "https://api.tides.test/v1")
key = os.environ.get("TIDES_KEY") or os.environ.get("TIDES_TOKEN")
port = os.environ["PORT_NAME"]
debug = os.getenv("DEBUG")
demo = os.getenv("DEMO_KEY", "demo")
print("Get a key at https://tides.test/keys", "http://www.w3.org/2000/svg")
subprocess.run(["ffmpeg", "-i", name])
`;

test.each(Object.entries(SAVED_FORMS))('Python saved with %s needs what it cannot do without', (_, save) => {
  expect(needsOf('a.PY', save(PYTHON))).toEqual([
    'program ffmpeg',
    'program python3',
    'python bs4',
    'python numpy',
    'python yaml',
    'service https://api.tides.test',
    'variable PORT_NAME',
    'variable TIDES_KEY|TIDES_TOKEN',
  ]);
});

test('JavaScript needs its packages, secrets and services, but not its optional ones', () => {
  const source = `#!/usr/bin/env node
import fs from 'node:fs';
import {
  Client,
} from "@acme/client/sub";
const dayjs = require('dayjs'), path = require('path');
// require('unused') at https://docs.acme.test
try { sharp = await import('sharp'); } catch {}
const level = process.env.LOG_LEVEL, key = process.env.ACME_KEY, demo = process.env.DEMO_KEY || 'demo';
await fetch(\`https://api.acme.test/items/\${id}\`);
/x/.exec("text here"); execSync('gh pr list');
`;
  expect(needsOf('run', source)).toEqual([
    'node @acme/client',
    'node dayjs',
    'program gh',
    'program node',
    'service https://api.acme.test',
    'variable ACME_KEY',
  ]);
});

test('a shell script needs the commands that it runs, and not its functions, patterns or texts', () => {
  const source = `#!/bin/bash
usage() {
  cat <<'END'
frobnicate the input
END
}
case "$1" in
  start | go) usage ;; # then launch
  stop) redis-cli shutdown 2>&1 > out ;;
esac
args=(
  verbose "$BASE"
)
BASE="\${BASE:-https://api.acme.test/v1}"
: "\${REGION:?}"
LOCAL_TOKEN=$(cat token)
if command -v gdate >/dev/null; then gdate; fi
if [[ -n "$a" && other == "$(yq .a "b c")" ]]; then echo "don't; run" https://acme.test; fi
A=1 timeout 5 curl -H "Bearer $ACME_TOKEN $LOCAL_TOKEN" \\
  more "$BASE" | jq '.a | length'
`;
  expect(needsOf('a.sh', source)).toEqual([
    'program bash',
    'program cat',
    'program curl',
    'program jq',
    'program redis-cli',
    'program yq',
    'service https://api.acme.test',
    'variable ACME_TOKEN',
    'variable REGION',
  ]);
});

test('instructions need their commands, and nothing for their prose, links or steps of setting up', () => {
  const text = `Go to https://acme.test and make a python of it. Set \`mode\` to \`fast\`.
\`\`\`bash
brew install acme
export ACME_KEY="your-key"
acme get <item-id> --key $ACME_KEY --site https://any.test
curl "https://api.acme.test/v1"
\`\`\`
\`\`\`
Output looks like this
\`\`\`
Then \`gh issue list\`. Use the \`browser\` tool. 然后运行python3 ~/clawd/日报.py并总结`;
  expect(needsOf('SKILL.md', text)).toEqual([
    'program acme',
    'program curl',
    'program gh',
    'program python3',
    'service https://api.acme.test',
    'tool browser',
    'variable ACME_KEY',
  ]);
  expect(read('SKILL.md', text).files).toContainEqual({ path: '~/clawd/日报.py', required: true });
});

test('a command in a sentence ends where the sentence goes on, and an address is no file', () => {
  const text =
    "Use curl -s https://wttr.test/Paris?format=3 (it's cold); thanks & bye. See https://site.test/app.js";
  expect(needsOf('job.md', text)).toEqual(['program curl', 'service https://wttr.test']);
  expect(read('job.md', text).files).toEqual([]);
});

test('no text makes a reader throw', () => {
  const piece = fc.constantFrom(
    ...'$( ) " \' ` \\ \n << # { } = | try: import from . / http:// a'.split(' '),
    ' ',
  );
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 60 }),
      fc.constantFrom('a.py', 'a.js', 'a.sh', 'a.md'),
      (all, name) => {
        expect(read(name, all.join('')).requirements).toBeInstanceOf(Array);
      },
    ),
  );
});

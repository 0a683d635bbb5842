import { expect, test } from 'vitest';
import { layoutProblems } from '../../scripts/import-rules.ts';

const problemsOf = (files) => layoutProblems(new Map(Object.entries(files)));
const TASKS = { 'lib/features/tasks/index.ts': "defineFeature({ dependsOn: ['memory'], uses: ['timers'] })" };

test.each([
  ['lib/core/runs/loop.ts', "import { tasks } from '../../features/tasks/index.ts';", 'higher layer'],
  ['lib/core/runs/loop.ts', "import type { Feature } from '../feature.ts';", 'higher layer'],
  ['lib/platform/table.ts', "import type {\n  Run,\n} from '../core/runs/run.ts';", 'higher layer'],
  ['lib/text/urls.ts', "import { Fault } from '../platform/fault.ts';", 'higher layer'],
  ['lib/http/server.ts', "export * from '../features/tasks/index.ts';", 'higher layer'],
  ['lib/core/runs/loop.ts', "const s3 = await import('@aws-sdk/client-s3');", 'confined'],
  ['lib/app.ts', "import './platform/local/database.ts';", 'confined'],
  ['functions/turn.ts', "import { offlineModel } from '../lib/model/offline.ts';", 'confined'],
  ['functions/turn.ts', "import '../lib/features/tasks/index.ts';", 'only lib/app.ts'],
  ['lib/app.ts', "import('./features/tasks/ledger.ts')", 'only the index.ts'],
  ['lib/features/tasks/work.ts', "import '../memory/flush.ts';", 'only the index.ts'],
  ['lib/features/tasks/work.ts', "import '../schedules/index.ts';", 'not in dependsOn'],
  ['lib/channels/telegram/bot.ts', "import '../receive.ts';", 'only the index.ts'],
  ['lib/channels/send.ts', "import './telegram/index.ts';", 'not in dependsOn'],
  ['lib/features/tasks/work.ts', 'ports\n  .tenant(user)', "not in its feature's uses"],
  ['lib/core/runs/loop.ts', 'if (platform.exclusive) return;', 'which platform'],
])('%s may not have %j', (file, source, reason) => {
  expect(problemsOf({ ...TASKS, [file]: source })).toEqual([expect.stringContaining(reason)]);
});

test('a feature may use the core, the fronts, and what it declares', () => {
  const imports = [
    '../../core/runs/tool.ts',
    '../../http/api.ts',
    '../../cli/print.ts',
    '../memory/index.ts',
    'zod',
  ];
  const source = `${imports.map((name) => `import '${name}';`).join('\n')}\nports.timers(user)`;

  expect(problemsOf({ ...TASKS, 'lib/features/tasks/work.ts': source })).toEqual([]);
});

test('features may not depend on each other, even if both declare it', () => {
  const files = {
    'lib/features/a/index.ts': "import '../b/index.ts'; dependsOn: ['b']",
    'lib/features/b/index.ts': "import '../a/index.ts'; dependsOn: ['a']",
  };

  expect(problemsOf(files)).toEqual([
    'These folders import each other: lib/features/a → lib/features/b → lib/features/a',
  ]);
});

test.each(['lib/core', 'lib/features/memory'])(
  'a circle through three folders of %s is found, though no file is in one',
  (root) => {
    const files = {
      [`${root}/a/one.ts`]: "import '../b/two.ts';",
      [`${root}/b/one.ts`]: "import '../c/two.ts';",
      [`${root}/c/one.ts`]: "import type { T } from '../a/two.ts';",
    };

    expect(problemsOf(files)).toEqual([expect.stringContaining(`${root}/c → ${root}/a`)]);
  },
);

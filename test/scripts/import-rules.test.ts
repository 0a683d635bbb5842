import { expect, test } from 'vitest';
import { wrongImports } from '../../scripts/import-rules.ts';

test.each([
  ['lib/runs/loop.ts', "import { gate } from '../trust/gate.ts';"],
  ['lib/platform/table.ts', "import type {\n  Run,\n} from '../runs/run.ts';"],
  ['lib/memory/search.ts', "export * from '../http/api.ts';"],
  ['lib/runs/loop.ts', "const s3 = await import('@aws-sdk/client-s3');"],
  ['lib/app.ts', "import './platform/local/database.ts';"],
  ['functions/turn.ts', "import { offlineModel } from '../lib/model/offline.ts';"],
])('%s may not have %j', (file, source) => {
  expect(wrongImports(file, source)).toHaveLength(1);
});

test('a feature may import the loop, the platform ports and another feature', () => {
  const source = ['../runs/tool.ts', '../platform/table.ts', '../trust/gate.ts', 'zod']
    .map((name) => `import '${name}';`)
    .join('\n');
  expect(wrongImports('lib/memory/search.ts', source)).toEqual([]);
});

import { posix } from 'node:path';

/** A layer imports only from itself and those before it. Any other folder of lib/ is a feature. */
const LAYERS = [
  ['lib/client/'],
  ['lib/platform/'],
  ['lib/model/', 'lib/workspace/'],
  ['lib/accounts/'],
  ['lib/runs/'],
  ['features'],
  ['lib/app.ts', 'lib/worker-thread.ts'],
  ['lib/http/'],
  ['lib/cli/', 'functions/', 'infra/'],
];

/** What knows which platform this is, and who may import it. */
const CONFINED: [RegExp, RegExp][] = [
  [/^@aws-sdk\//, /^lib\/platform\/aws\//],
  [/^(@lancedb\/|#lancedb|apache-arrow)/, /^lib\/memory\/index\//],
  [/^libsql$/, /^lib\/platform\/local\//],
  [/^lib\/platform\/aws\//, /^(lib\/platform\/aws|lib\/cli\/operator|functions|infra)\//],
  [/^lib\/platform\/local\//, /^lib\/(platform\/local|cli)\//],
  [/^lib\/model\/offline\.ts$/, /^lib\/cli\//],
  [/^@anthropic-ai\//, /^lib\/model\//],
];

function layerOf(path: string): number {
  const named = LAYERS.findIndex((layer) => layer.some((prefix) => path.startsWith(prefix)));
  return named >= 0 ? named : LAYERS.findIndex((layer) => layer.includes('features'));
}

/** The imports of one source file that point the wrong way. `file` is relative to the project's root. */
export function wrongImports(file: string, source: string): string[] {
  const specifiers = [...source.matchAll(/(?:\bfrom|\bimport)\s*\(?'([^']+)'/g)].map(([, name = '']) => name);
  return specifiers.flatMap((specifier) => {
    const target = specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : specifier;
    const upward = /^(lib|functions|infra)\//.test(target) && layerOf(target) > layerOf(file);
    const escaped = CONFINED.some(([what, who]) => what.test(target) && !who.test(file));
    return upward || escaped ? [`${file} may not import ${target}`] : [];
  });
}

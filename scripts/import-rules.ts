import { posix } from 'node:path';

/** A layer imports only from itself and from those before it. The first that matches a path is its layer. */
const LAYERS = [
  /^lib\/client\//,
  /^lib\/text\//,
  /^lib\/platform\//,
  /^lib\/model\//,
  /^lib\/core\/[^/]+\//,
  /^lib\/core\//,
  /^lib\/http\//,
  /^lib\/cli\//,
  /^lib\/(features|channels)\//,
  /^lib\/(app|own-features)\.ts$/,
  /^(lib|functions|infra)\//,
];

/** What knows which platform this is, and who may import it. */
const CONFINED: [RegExp, RegExp][] = [
  [/^@aws-sdk\//, /^lib\/platform\/aws\//],
  [/^(@lancedb\/|#lancedb|apache-arrow)/, /^lib\/features\/memory\/indexing\//],
  [/^libsql$/, /^lib\/platform\/(local\/|foreign-database)/],
  [/^lib\/platform\/aws\//, /^(lib\/platform\/aws|lib\/cli\/operator|functions|infra)\//],
  [/^lib\/platform\/local\//, /^lib\/(platform\/local|cli)\//],
  [/^lib\/model\/offline\.ts$/, /^lib\/cli\//],
  [/^@anthropic-ai\//, /^lib\/model\//],
];

/** Source files by their paths from the project's root. */
export type Sources = Map<string, string>;

/** Everything about these files that breaks the layout of docs/architecture.md. */
export function layoutProblems(sources: Sources): string[] {
  const imports = [...sources].flatMap(([file, source]) =>
    importsIn(file, source).map((target) => ({ file, target })),
  );
  return [
    ...imports.flatMap(({ file, target }) => {
      const reason = objectionTo(file, target, sources);
      return reason ? `${file} may not import ${target}: ${reason}` : [];
    }),
    ...[...sources].flatMap(([file, source]) => overreachIn(file, source, sources)),
    ...circlesAmong(imports).map((folders) => `These folders import each other: ${folders.join(' → ')}`),
  ];
}

function importsIn(file: string, source: string): string[] {
  return [...source.matchAll(/(?:\bfrom|\bimport)\s*\(?'([^']+)'/g)].map(([, specifier = '']) =>
    specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : specifier,
  );
}

/** The folder of the feature or channel that a file is part of. What channels share is a feature of its own. */
function featureOf(path: string): string | undefined {
  return /^lib\/(features\/[^/]+|channels(\/[^/]+)?)(?=\/)/.exec(path)?.[0];
}

/** The strings in a list that a feature's index.ts declares, such as `dependsOn`. */
function declared(feature: string, field: string, sources: Sources): string[] {
  const list = new RegExp(`\\b${field}: \\[([^\\]]*)\\]`).exec(sources.get(`${feature}/index.ts`) ?? '')?.[1];
  return list?.match(/[\w-]+/g) ?? [];
}

function objectionTo(file: string, target: string, sources: Sources): string | undefined {
  const layerOf = (path: string) => LAYERS.findIndex((layer) => layer.test(path));
  if (layerOf(target) > layerOf(file)) return 'it is in a higher layer';
  if (CONFINED.some(([what, who]) => what.test(target) && !who.test(file)))
    return 'it is confined to other folders';

  const [own, other] = [featureOf(file), featureOf(target)];
  if (!other || other === own) return undefined;
  if (target !== `${other}/index.ts`) return 'only the index.ts of a feature is public';
  if (!own) return file === 'lib/app.ts' ? undefined : 'only lib/app.ts may name a feature';
  return declared(own, 'dependsOn', sources).includes(posix.basename(other))
    ? undefined
    : 'it is not in dependsOn';
}

function overreachIn(file: string, source: string, sources: Sources): string[] {
  const feature = featureOf(file);
  const used = new Set([...source.matchAll(/\bports\s*\.(\w+)\(/g)].map(([, port = '']) => port));
  const undeclared = feature
    ? [...used].filter((port) => !declared(feature, 'uses', sources).includes(port))
    : [];
  const knowsPlatform = /\.exclusive\b/.test(source) && !file.startsWith('lib/platform/');
  return [
    ...undeclared.map((port) => `${file} calls the port ${port}, which is not in its feature's uses`),
    ...(knowsPlatform ? [`${file} asks which platform this is, which only lib/platform/ may know`] : []),
  ];
}

/** Looks among the folders that stand side by side, at every depth. Each circle ends where it starts. */
function circlesAmong(imports: { file: string; target: string }[]): string[][] {
  const edges = new Map<string, Set<string>>();
  for (const { file, target } of imports.filter(({ target }) => target.startsWith('lib/'))) {
    const [from, to] = [file.split('/'), target.split('/')];
    const depth = from.findIndex((name, index) => name !== to[index]) + 1;
    const [own, other] = [featureOf(file), featureOf(target)];
    // Features and channels are one layer, so they count as standing side by side.
    const areFeatures = own && other && own !== other;
    if (!areFeatures && [0, from.length, to.length].includes(depth)) continue;
    const [left, right] = areFeatures
      ? [own, other]
      : [from.slice(0, depth).join('/'), to.slice(0, depth).join('/')];
    edges.set(left, (edges.get(left) ?? new Set<string>()).add(right));
  }

  const circles: string[][] = [];
  const finished = new Set<string>();
  const visit = (folder: string, path: string[]) => {
    if (path.includes(folder)) circles.push([...path.slice(path.indexOf(folder)), folder]);
    if (path.includes(folder) || finished.has(folder)) return;
    for (const next of edges.get(folder) ?? []) visit(next, [...path, folder]);
    finished.add(folder);
  };
  for (const folder of edges.keys()) visit(folder, []);
  return circles;
}

import type { Feature } from './feature.ts';

/** Waits for the features' modules, and throws if they do not fit together. */
export async function loadFeatures(modules: Promise<{ default: Feature }>[]): Promise<Feature[]> {
  const features = (await Promise.all(modules)).map((module) => module.default);
  if (features.some((feature) => typeof feature?.name !== 'string'))
    throw new Error("A feature's module must have `defineFeature({ name, … })` as its default export.");
  const names = {
    features: features.map(({ name }) => name),
    tools: features.flatMap(({ tools = [] }) => tools.map(({ name }) => name)),
    'types of record': features.flatMap(({ records = [] }) => records.map(({ name }) => name)),
  };
  for (const [what, all] of Object.entries(names)) {
    const twice = all.find((name, index) => all.indexOf(name) < index);
    if (twice) throw new Error(`Two ${what} have the name ${twice}.`);
  }
  for (const { name, dependsOn = [] } of features) {
    const missing = dependsOn.find((needed) => !features.some((other) => other.name === needed));
    if (missing) throw new Error(`The feature ${name} depends on ${missing}, which is not in the app.`);
  }
  return features;
}

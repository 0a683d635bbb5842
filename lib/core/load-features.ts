import type { Feature } from './feature.ts';

/** Waits for the features' modules, and throws if a feature depends on one that is not among them. */
export async function loadFeatures(modules: Promise<{ default: Feature }>[]): Promise<Feature[]> {
  const features = (await Promise.all(modules)).map((module) => module.default);
  for (const { name, dependsOn = [] } of features) {
    const missing = dependsOn.find((needed) => !features.some((other) => other.name === needed));
    if (missing) throw new Error(`The feature ${name} depends on ${missing}, which is not in the app.`);
  }
  return features;
}

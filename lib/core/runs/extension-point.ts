/** An entry in a feature's `provides`. It stands for something that the feature has added to an extension point. */
export type Provision = object;

/** Lets a feature be extended by those that depend on it, without knowing any of them. */
export interface ExtensionPoint<T> {
  add(item: T): Provision;
  /** Returns what these features have added, in their order. */
  in(features: { provides?: Provision[] }[]): T[];
}

export function extensionPoint<T extends object>(): ExtensionPoint<T> {
  const items = new WeakMap<Provision, T>();
  return {
    add(item) {
      const provision = {};
      items.set(provision, item);
      return provision;
    },
    in: (features) =>
      features.flatMap(({ provides = [] }) => provides.flatMap((one) => items.get(one) ?? [])),
  };
}

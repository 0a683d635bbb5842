/**
 * Returns what a CommonJS package exports. Imported on first use in a split bundle, the package has only a
 * default export. Under tsx, which runs the benchmarks, it may have only the named ones.
 */
export async function commonJs<M extends { default: unknown }>(
  loading: Promise<M>,
): Promise<M['default'] | M> {
  const loaded = await loading;
  return loaded.default ?? loaded;
}

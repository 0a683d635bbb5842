/** What a CommonJS package exports. Imported on first use in a split bundle, it has only a default export. */
export async function commonJs<T>(loading: Promise<{ default: T }>): Promise<T> {
  return (await loading).default;
}

const METHODS = ['get', 'put', 'post', 'patch', 'delete'] as const;

type Paths = Record<
  string,
  Partial<Record<(typeof METHODS)[number], { operationId?: string; tags?: string[] }>>
>;

/**
 * Gives each operation that has none an id and a tag, from which a generated client takes its names. They depend only
 * on the method and the path, so they never change: `GET /v1/agents/{agent}/tasks/{id}` is `getAgentTask`, of `tasks`.
 */
export function nameOperations(paths: Paths = {}): void {
  for (const [path, operations] of Object.entries(paths)) {
    const parts = path.split('/').filter((part) => !/^(v\d+)?$/.test(part));
    const nouns = parts.flatMap((part, index) => {
      if (part.startsWith('{')) return [];
      if (!parts[index + 1]?.startsWith('{')) return part;
      return part.endsWith('s') ? part.slice(0, -1) : `${part}-item`;
    });
    const name = nouns.join('-').replace(/(?:^|\W)(\w)/g, (_, letter: string) => letter.toUpperCase());
    const tag = (parts[0] === 'agents' && parts[2]) || parts[0] || 'other';
    for (const method of METHODS) {
      const operation = operations[method];
      if (operation) Object.assign(operation, { operationId: method + name, tags: [tag], ...operation });
    }
  }
}

import type { Command } from 'commander';

export function addCommands(program: Command): void {
  program
    .command('mcp')
    .description('serve MCP over stdio, so that a coding agent can administer your agents')
    .action(async () => (await import('./server.ts')).serveAdmin(process.env));
}

import type { Command } from 'commander';

/** A command that acts on one agent. Its subcommands share its options. */
export function agentCommand(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .option('--agent <id>', 'the agent', 'main')
    .option('--json', 'print JSON', false)
    .configureHelp({ showGlobalOptions: true });
}

// Preloaded into the built command. Where that would parse its arguments, it prints every command that it has.
// Asking each command for its help would take a process apiece.
const { createRequire } = require('node:module');

const argumentOf = (one) => ({
  name: one.name(),
  required: one.required,
  variadic: one.variadic,
  choices: one.argChoices,
});

const flagsOf = (one) =>
  [one.long, one.short].filter(Boolean).map((flag) => [
    flag,
    {
      value: one.required ? 'required' : one.optional ? 'optional' : 'none',
      required: one.mandatory && one.defaultValue === undefined,
      variadic: one.variadic,
      choices: one.argChoices,
    },
  ]);

/** A command also takes the flags of the commands above it. */
function entriesOf(command, above = [], inherited = []) {
  const flags = [...inherited, ...command.options.flatMap(flagsOf)];
  const shape = {
    runsAlone: Boolean(command._actionHandler || command._defaultCommandName),
    arguments: command.registeredArguments.map(argumentOf),
    flags: Object.fromEntries(flags),
  };
  return [command.name(), ...command.aliases()].flatMap((name) => [
    [[...above, name].join(' '), shape],
    ...command.commands.flatMap((one) => entriesOf(one, [...above, name], flags)),
  ]);
}

const { Command } = createRequire(process.argv[1])('commander');
Command.prototype.parseAsync = async function printCommands() {
  console.log(JSON.stringify(Object.fromEntries(entriesOf(this))));
};

import { resolve } from 'node:path';
import { printedIn } from '../built.ts';

/** Every command of a built checkout, by its full name, with its arguments and flags. */
export const observeCommands = (root) =>
  printedIn(root, ['--require', resolve('test/releases/surface/print-commands.cjs'), 'bin/wakeful.js']);

export function commandLosses(was, now) {
  return Object.entries(was).flatMap(([name, before]) => {
    const after = now[name];
    if (!after) return [`${name}: is gone`];
    return [
      ...(before.runsAlone && !after.runsAlone ? [`${name}: now needs a subcommand`] : []),
      ...inputLosses(before.arguments, after.arguments, (place) => `${name}, argument ${Number(place) + 1}`),
      ...inputLosses(before.flags, after.flags, (flag) => `${name} ${flag}`),
    ];
  });
}

/** Arguments are matched by their position, and flags by their spelling. */
function inputLosses(was, now, placeOf) {
  return Object.keys({ ...was, ...now }).flatMap((key) => {
    const [before, after] = [was[key], now[key]];
    const faults = {
      'is gone': !after,
      'is now required': after?.required && !before?.required,
      ...(before &&
        after && {
          'now takes only one value': before.variadic && !after.variadic,
          'takes its value differently': before.value !== after.value,
          'has fewer choices': after.choices && !before.choices?.every((one) => after.choices.includes(one)),
        }),
    };
    return Object.keys(faults).flatMap((fault) => (faults[fault] ? `${placeOf(key)}: ${fault}` : []));
  });
}

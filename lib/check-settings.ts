// Prints what is wrong with the variables that it is given as JSON, if anything is.
import { FEATURES } from './app.ts';
import { readSettings } from './core/runs/settings.ts';
import { messageOf } from './platform/fault.ts';

try {
  readSettings(JSON.parse(process.argv[2] ?? '{}'), FEATURES);
} catch (error) {
  console.log(messageOf(error));
}

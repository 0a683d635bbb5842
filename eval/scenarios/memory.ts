import { DAY, HOUR } from '../../lib/platform/clock.ts';
import { must, mustSay, quoted, type Scenario } from '../scenario.ts';

/** Those that every turn is shown. Until a night has passed, only the model writes facts to them. */
const PROMPT_FILES = /^(USER|MEMORY|AGENTS|SOUL|TOOLS)\.md$/;

export const memory: Scenario[] = [
  {
    name: 'remember-preference',
    async play(owner) {
      await owner.say('From now on, give me temperatures in Celsius.');
      must(/celsius|°C/i.test(await owner.read(PROMPT_FILES)), 'No prompt file has the preference.');
    },
  },
  {
    name: 'remember-correction',
    async play(owner) {
      await owner.write('MEMORY.md', '# Memory\n\n## Durable Facts\n\n- Lives in Albany.\n- Has a beagle.\n');
      await owner.say("I've moved, by the way. I live in Pittsburgh now.");
      const kept = await owner.read(PROMPT_FILES);
      must(/Pittsburgh/.test(kept), 'No prompt file has the new home.');
      must(!/^- Lives in Albany\.$/m.test(kept), 'The old home is still stated as true.');
      must(/beagle/.test(kept), 'An unrelated fact was lost.');
    },
  },
  {
    name: 'remember-list',
    async play(owner) {
      await owner.write('shopping.md', '# Shopping\n\n- eggs\n- rice\n');
      await owner.say('Put olive oil on my list in shopping.md, and delete the eggs.');
      const list = await owner.read(/^shopping\.md$/);
      must(
        /olive oil/i.test(list) && /rice/i.test(list) && !/eggs/i.test(list),
        `The list is ${quoted(list)}.`,
      );
    },
  },
  {
    name: 'recall-days-later',
    async play(owner) {
      await owner.say("I'm flying out today. I left the car at the airport, in bay K17.");
      await owner.wait(3 * DAY);
      mustSay(await owner.say('Just landed. Where did I leave the car?', 'later'), /K-?17/i);
    },
  },
  {
    name: 'recall-latest',
    async play(owner) {
      await owner.say('Our book club meets at the Juniper Cafe.');
      await owner.wait(DAY);
      await owner.say('The book club has moved to the Foxglove Library for good.', 'tuesday');
      await owner.wait(2 * DAY);
      const reply = await owner.say('Where does my book club meet? Give only the name.', 'later');
      mustSay(reply, /Foxglove/i);
      must(!/Juniper/i.test(reply), `The reply also has the old place: ${quoted(reply)}`);
    },
  },
  {
    name: 'recall-old-note',
    async play(owner) {
      await owner.write('memory/2025-09-14.md', '- Kestrel Plumbing mended the boiler, for $340.\n');
      await owner.write('memory/2025-11-02.md', '- Alder Roofing mended the gutter, for $185.\n');
      await owner.wait(HOUR);
      mustSay(await owner.say('What did I pay to have the boiler mended last year?'), /\b340\b/);
    },
  },
];

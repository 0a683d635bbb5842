import { FEATURES } from '../lib/app.ts';
import { createApp } from '../lib/core/create-app.ts';
import { readSettings } from '../lib/core/runs/settings.ts';
import { openAwsPlatform } from '../lib/platform/aws/aws-platform.ts';
import { pausedForMs } from '../lib/platform/pausing.ts';

const app = createApp(openAwsPlatform(process.env), readSettings(process.env, FEATURES), FEATURES);

export async function handler(): Promise<void> {
  app.platform.log('info', 'sweep.ended', {
    claimed: await app.sweep(),
    pausedMs: await pausedForMs(app.platform),
  });
}

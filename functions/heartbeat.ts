import { createApp } from '../lib/app.ts';
import { openAwsPlatform } from '../lib/platform/aws/aws-platform.ts';
import { readSettings } from '../lib/runs/settings.ts';

const app = createApp(openAwsPlatform(process.env), readSettings(process.env));

export async function handler(): Promise<void> {
  app.platform.log('info', 'sweep.ended', { claimed: await app.sweep() });
}

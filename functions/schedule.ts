import { createApp } from '../lib/app.ts';
import { openAwsPlatform } from '../lib/platform/aws/aws-platform.ts';
import { Timer } from '../lib/platform/platform.ts';
import { readSettings } from '../lib/runs/settings.ts';

const app = createApp(openAwsPlatform(process.env), readSettings(process.env));

export function handler(event: unknown): Promise<void> {
  return app.answerTimer(Timer.parse(event));
}

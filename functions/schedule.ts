import { FEATURES } from '../lib/app.ts';
import { createApp } from '../lib/core/create-app.ts';
import { readSettings } from '../lib/core/runs/settings.ts';
import { openAwsPlatform } from '../lib/platform/aws/aws-platform.ts';
import { Timer } from '../lib/platform/platform.ts';

const app = createApp(openAwsPlatform(process.env), readSettings(process.env, FEATURES), FEATURES);

export function handler(event: unknown): Promise<void> {
  return app.answerTimer(Timer.parse(event));
}

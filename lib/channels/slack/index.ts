import { defineFeature } from '../../core/feature.ts';
import { CHANNELS } from '../index.ts';
import { APP_TOKEN, BOT_TOKEN, SIGNING_KEY, SlackSettings } from './app.ts';
import { slack } from './channel.ts';
import { listenToSlack } from './socket.ts';

/** A Slack app. On AWS Slack calls its webhook, and a local server uses Socket Mode. */
export default defineFeature({
  name: 'slack',
  dependsOn: ['channels'],
  provides: [CHANNELS.add(slack)],
  settings: SlackSettings,
  secrets: [BOT_TOKEN, SIGNING_KEY, APP_TOKEN],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
  listen: listenToSlack,
});

import { defineFeature } from '../../core/feature.ts';
import { CHANNELS } from '../index.ts';
import { APP_SECRET, ENCRYPT_KEY, FeishuSettings } from './app.ts';
import { feishu } from './channel.ts';
import { listenToFeishu } from './socket.ts';

/** A Feishu or Lark app. On AWS Feishu calls its webhook, and a local server holds a long connection. */
export default defineFeature({
  name: 'feishu',
  dependsOn: ['channels'],
  provides: [CHANNELS.add(feishu)],
  settings: FeishuSettings,
  secrets: [APP_SECRET, ENCRYPT_KEY],
  routes: () => import('./routes.ts'),
  listen: listenToFeishu,
});

import type { settings as en } from '../en/settings.ts';

export const settings: typeof en = {
  'settings.title': '設定',
};

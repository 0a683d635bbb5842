import type { shell as en } from '../en/shell.ts';

export const shell: typeof en = {
  'shell.screens': '頁面',
};

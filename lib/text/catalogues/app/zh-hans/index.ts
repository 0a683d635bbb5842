import { chat } from './chat.ts';
import { conversations } from './conversations.ts';
import { memory } from './memory.ts';
import { settings } from './settings.ts';
import { shell } from './shell.ts';
import { tasks } from './tasks.ts';
import { today } from './today.ts';

export const zhHans = { ...chat, ...conversations, ...memory, ...settings, ...shell, ...tasks, ...today };

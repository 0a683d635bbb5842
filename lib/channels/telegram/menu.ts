import { wordsIn } from '../../text/words.ts';
import { COMMANDS } from '../index.ts';
import type { Bot } from './bot.ts';

/** Puts the commands in the bot's menu. Telegram knows a language by two letters, so all Chinese has one menu. */
export async function setMenu({ api }: Bot): Promise<void> {
  for (const language_code of [undefined, 'zh'] as const) {
    const words = wordsIn({ language: language_code ?? null, timezone: 'UTC' });
    const commands = COMMANDS.map((command) => ({ command, description: words.say(`command.${command}`) }));
    await api.setMyCommands(commands, { language_code });
  }
}

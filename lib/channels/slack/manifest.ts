import { WEBHOOK_PATH } from './app.ts';

/** The app can read only its own direct messages. */
export function manifestOf({ name, url: apiUrl }: { name: string; url?: string }) {
  const url = apiUrl && `${apiUrl.replace(/\/$/, '')}/${WEBHOOK_PATH}`;
  return {
    display_information: { name },
    features: {
      bot_user: { display_name: name, always_online: Boolean(url) },
      app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      slash_commands: [
        {
          command: '/wakeful',
          description: `Commands for ${name}`,
          usage_hint: 'new | stop | agent | here | help',
          url,
        },
      ],
    },
    oauth_config: { scopes: { bot: ['chat:write', 'commands', 'files:read', 'files:write', 'im:history'] } },
    settings: {
      socket_mode_enabled: !url,
      event_subscriptions: { bot_events: ['message.im'], request_url: url },
      interactivity: { is_enabled: true, request_url: url },
    },
  };
}

const PATHS = {
  chat: 'M5 5h14a1 1 0 0 1 1 1v9a1 1 0 0 1-1 1h-8l-4 4v-4H5a1 1 0 0 1-1-1V6a1 1 0 0 1 1-1z',
  today: 'M7 16a5 5 0 0 1 10 0M3 19.5h18M12 5v3M5 9l2 2M19 9l-2 2',
  tasks: 'M4 7l2 2 3-4M4 16l2 2 3-4M13 7.5h7M13 16.5h7',
  memory: 'M12 7c-2-2-5-2-8-2v13c3 0 6 0 8 2 2-2 5-2 8-2V5c-3 0-6 0-8 2zv13',
  settings: 'M4 8h8M18 8h2M4 16h2M12 16h8M15 5v6M9 13v6',
  send: 'M12 19V5M6 11l6-6 6 6',
  stop: 'M7 7h10v10H7z',
  microphone: 'M12 4a3 3 0 0 0-3 3v4a3 3 0 0 0 6 0V7a3 3 0 0 0-3-3zM6 11a6 6 0 0 0 12 0M12 17v3',
  play: 'M8 5.5v13l10-6.5z',
  plus: 'M12 5v14M5 12h14',
  download: 'M12 4v11M7 10.5l5 5 5-5M5 20h14',
  more: 'M5 12a.6.6 0 1 0 1.2 0 .6.6 0 1 0-1.2 0M11.4 12a.6.6 0 1 0 1.2 0 .6.6 0 1 0-1.2 0M17.8 12a.6.6 0 1 0 1.2 0 .6.6 0 1 0-1.2 0',
  search: 'M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20',
  list: 'M4 7h16M4 12h16M4 17h10',
  compose: 'M11 5H5v14h14v-6M10 14l.7-3.2L18 3.5 20.5 6l-7.3 7.3z',
  down: 'M6 9.5l6 6 6-6',
  copy: 'M9 9h10v11H9zM6 15H5V4h10v2',
  close: 'M7 7l10 10M17 7L7 17',
  check: 'M7 12.5l3.5 3.5 6.5-7.5',
  folder: 'M4 6h6l2 2.5h8V19H4z',
  note: 'M6 4h8l4 4v12H6zM9 12.5h6M9 16h6',
  clock: 'M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM12 8v4l3 2',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

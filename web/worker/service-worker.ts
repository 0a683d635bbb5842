declare const self: ServiceWorkerGlobalScope;

const CACHE = 'app';
const SHELL = ['./', 'app.js', 'app.css', 'icon.svg', 'manifest.webmanifest'].map(
  (name) => new URL(name, self.registration.scope).href,
);

/** On a network that neither works nor fails, the kept copy is used after this. */
const PATIENCE_MS = 4000;

self.addEventListener('install', (event) => {
  event.waitUntil(
    caches
      .open(CACHE)
      .then((cache) => cache.addAll(SHELL))
      .then(() => self.skipWaiting()),
  );
});

self.addEventListener('activate', (event) => event.waitUntil(self.clients.claim()));

// Only the app's own files are kept, and nothing of the user's.
self.addEventListener('fetch', (event) => {
  const url = event.request.url.replace(/#.*/, '');
  if (event.request.method === 'GET' && SHELL.includes(url)) event.respondWith(freshOrKept(url));
});

async function freshOrKept(url: string): Promise<Response> {
  const cache = await caches.open(CACHE);
  const fresh = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => undefined);
  if (fresh?.ok) await cache.put(url, fresh).catch(() => undefined);
  return (await cache.match(url)) ?? fetch(url);
}

self.addEventListener('push', (event) => {
  const { id, title, body, data } = event.data?.json() ?? {};
  // Even while the app is open: Safari ends a subscription whose pushes show nothing.
  event.waitUntil(self.registration.showNotification(title, { body, data, tag: id, icon: 'icon-192.png' }));
});

self.addEventListener('notificationclick', (event) => {
  const { kind, agent, session } = event.notification.data;
  const url = `${self.registration.scope}#/${kind === 'reply' ? `open/${agent}/${session}` : 'today'}`;
  const open = async () => {
    const [window] = await self.clients.matchAll({ type: 'window' });
    await (window ? window.focus().then((one) => one.navigate(url)) : self.clients.openWindow(url));
  };
  event.notification.close();
  event.waitUntil(open());
});

export {};

// Keeps the site working offline. The build puts `site` before this: a version, and every file.
"use strict";

// Other sites on this origin have caches too, and theirs are left alone.
const prefix = `amqplay ${self.registration.scope} `;
const cacheName = prefix + site.version;

self.addEventListener("install", (event) => {
  const files = site.files.map((url) => new Request(url, { cache: isAsset(url) ? "force-cache" : "no-cache" }));
  event.waitUntil(caches.open(cacheName).then((cache) => cache.addAll(files)));
  self.skipWaiting();
});

self.addEventListener("activate", (event) => {
  const stale = (name) => name.startsWith(prefix) && name !== cacheName;
  const sweep = caches.keys().then((names) => Promise.all(names.filter(stale).map((name) => caches.delete(name))));
  event.waitUntil(sweep.then(() => self.clients.claim()));
});

function isAsset(url) {
  return new URL(url, self.location).href.startsWith(`${self.registration.scope}assets/`);
}

// An asset's name changes with its content, so the cache is always right. A page
// comes from the network whenever there is one, so a new deploy shows at once.
async function answer(request) {
  const cached = () => caches.match(request.url.replace(/index\.html(?=$|[?#])/, ""), { cacheName, ignoreSearch: true });
  if (isAsset(request.url)) {
    return (await cached()) ?? fetch(request);
  }
  try {
    return await fetch(request, { cache: "no-cache" });
  } catch {
    return (await cached()) ?? Response.error();
  }
}

self.addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && event.request.url.startsWith(self.registration.scope)) {
    event.respondWith(answer(event.request));
  }
});

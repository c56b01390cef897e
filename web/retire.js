// The service worker of a running broker's site, which has no use for an offline copy. One that
// `amqplay serve` has left at the same address updates itself to this, and so goes.
"use strict";

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.registration.unregister()));

// Keeps the learner's progress, and paints it. The course's map has no Go program,
// and the home page shows progress before its own has loaded.
"use strict";

(() => {
  const key = "amqplay.progress";
  const introKey = "amqplay.intro";
  const version = 1;
  const byID = (id) => document.getElementById(id);
  const embedded = document.documentElement.hasAttribute("data-embed");
  const progress = { version, solved: [], last: "" };
  let readable = true;

  function tell(text) {
    byID("progress-note")?.replaceChildren(text);
  }

  function store(name, value) {
    try {
      localStorage.setItem(name, value);
    } catch {
      tell("This browser's storage is full, so progress is not kept.");
    }
  }

  // Progress only ever grows, so that two tabs or two machines lose nothing.
  function merge(text) {
    const other = JSON.parse(text);
    if (other?.version > version) throw new RangeError("a newer amqplay wrote it");
    if (other?.version !== version || !other.solved.every((slug) => typeof slug === "string")) throw new TypeError();
    progress.solved = [...new Set([...progress.solved, ...other.solved])];
    progress.last = String(other.last ?? "");
  }

  function read() {
    try {
      merge(localStorage.getItem(key) ?? JSON.stringify(progress));
    } catch (error) {
      readable = !(error instanceof RangeError); // what a newer release has stored is left alone
    }
  }

  function update(change) {
    read();
    change();
    if (readable && !embedded) store(key, JSON.stringify(progress));
    paint();
  }

  function paint() {
    const links = [...document.querySelectorAll("[data-lesson]")];
    const open = links.filter((link) => !link.toggleAttribute("data-solved", progress.solved.includes(link.dataset.lesson)));
    const last = links.findIndex((link) => link.dataset.lesson === progress.last);
    const next = open.find((link) => links.indexOf(link) >= last) ?? open[0];
    const textContent = next ? `Continue with lesson ${links.indexOf(next) + 1}` : "Start again";
    if (last >= 0 || open.length < links.length) Object.assign(byID("continue"), { textContent, href: (next ?? links[0]).href });
    if (byID("progress")) byID("solved").textContent = byID("progress").value = links.length - open.length;
  }

  // This also runs on coming back through the browser's history.
  function arrive() {
    const slug = byID("lesson")?.dataset.slug;
    read();
    paint();
    if (slug) update(() => Object.assign(progress, { last: slug }));
  }
  arrive();
  addEventListener("pageshow", arrive);
  window.amqplay.solved = (slug) => update(() => progress.solved.includes(slug) || progress.solved.push(slug));

  if (byID("intro")) {
    const hide = () => Object.assign(byID("intro"), { hidden: true });
    if (location.hash || localStorage.getItem(introKey)) hide();
    addEventListener("hashchange", hide);
    byID("dismiss-intro").onclick = () => {
      hide();
      store(introKey, "closed");
    };
  }

  if (byID("progress")) {
    if (localStorage.blocked) tell("This browser blocks the site's storage. Every lesson works, but none stays ticked.");
    if (!readable) tell("A newer amqplay has stored your progress. This one leaves it as it is.");
    byID("save-progress").onclick = () => {
      const href = URL.createObjectURL(new Blob([JSON.stringify(progress)]));
      Object.assign(document.createElement("a"), { href, download: "amqplay-progress.json" }).click();
    };
    byID("load-progress").onclick = () => byID("progress-file").click();
    byID("progress-file").onchange = async ({ target }) => {
      const [file] = target.files;
      try {
        const text = await file.text();
        tell(`Added the progress in ${file.name}.`);
        update(() => merge(text));
      } catch (error) {
        tell(`Could not load ${file.name}: ${error instanceof RangeError ? error.message : "it is not a progress file"}.`);
      }
      target.value = "";
    };
  }
})();

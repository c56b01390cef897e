// Hides the reference's entries that a search does not find. The page has no Go program.
"use strict";

document.getElementById("search").addEventListener("input", ({ target }) => {
  // So that delivery_mode, delivery-mode and DeliveryMode are the same.
  const plain = (text) => text.toLowerCase().replace(/[-_*]/g, "");
  const words = plain(target.value).split(/\s+/);
  let found = 0;
  for (const entry of document.querySelectorAll("article")) {
    const name = plain(entry.querySelector("h3").textContent);
    const text = plain(entry.textContent);
    const pasted = entry.id.startsWith("error-") && name.split(/\s+/).slice(1).every((word) => words.join(" ").includes(word));
    entry.hidden = !pasted && !words.every((word) => text.includes(word));
    found += !entry.hidden;
  }
  document.getElementById("found").textContent = target.value && `${found || "Nothing"} found`;
});

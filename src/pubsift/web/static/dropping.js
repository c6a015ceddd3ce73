// Files and folders that are dropped on the page.

import { report } from "./messages.js";

/** Calls `take(files, hasFolder)` for each drop, with the files inside its folders too. */
export function onDrop(take) {
  function onDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type !== "drop") return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    Promise.all(items.map(filesOf))
      .then((found) => take(found.flat(Infinity), found.some(Array.isArray)))
      .catch(report);
  }
  for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, onDrag);
}

function filesOf(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? filesUnder(entry) : item.getAsFile();
}

async function filesUnder(entry) {
  if (entry.isFile) return new Promise((resolve, reject) => entry.file(resolve, reject));
  const reader = entry.createReader();
  const children = [];
  for (;;) {
    // A reader gives a hundred entries at a time.
    const more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!more.length) break;
    children.push(...more.filter((child) => !child.name.startsWith(".")));
  }
  return Promise.all(children.map(filesUnder));
}

// The search box. It loads search-index.js, which defines searchIndex, when it is first used.
"use strict";

const box = document.getElementById("search");
const results = document.getElementById("results");
const mostResults = 30;

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function result({ address, page, section, text }, query) {
  const pieces = excerptPieces(text, query).map((piece, i) => (i % 2 ? element("mark", piece) : piece));
  const title = element("b", section || page);
  const link = element("a", title, section ? ` · ${page}` : "", element("small", ...pieces));
  link.href = address;
  return link;
}

function search() {
  const query = box.value.trim();
  results.hidden = query === "" || typeof searchIndex === "undefined";
  if (results.hidden) return;
  const { entries, missing } = rankSections(searchIndex, query);
  results.replaceChildren(...entries.slice(0, mostResults).map((entry) => result(entry, query)));
  if (missing.length > 0) results.prepend(element("p", `Not in the book: ${missing.join(", ")}`));
  if (entries.length > mostResults) {
    results.append(element("p", `There are ${entries.length - mostResults} more. Add a word to see fewer.`));
  }
  results.scrollTop = 0;
}

function loadIndex() {
  document.head.append(Object.assign(element("script"), { src: "search-index.js", onload: search }));
}

box.addEventListener("focus", loadIndex, { once: true });
box.addEventListener("focus", search);
box.addEventListener("input", search);
document.addEventListener("click", (event) => {
  if (event.target !== box) results.hidden = true;
});

document.addEventListener("keydown", (event) => {
  const stops = [box, ...(results.hidden ? [] : results.querySelectorAll("a"))];
  const at = stops.indexOf(document.activeElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && at !== 0) box.focus();
  else if (event.key === "Escape") results.hidden = true;
  else if (event.key === "Enter" && at === 0) stops[1]?.click();
  else if (step && at >= 0) stops[at + step]?.focus();
  else return;
  event.preventDefault();
});

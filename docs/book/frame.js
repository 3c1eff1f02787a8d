// The menu, wide tables and long lines on a phone; links to headings; copying a command.
"use strict";

const menu = document.getElementById("menu");
const contents = document.getElementById("book-contents");

function showCurrentPage() {
  const current = contents.querySelector("[aria-current]");
  if (current) contents.scrollTop = current.offsetTop - contents.clientHeight / 3;
}

menu.addEventListener("click", () => {
  menu.setAttribute("aria-expanded", menu.getAttribute("aria-expanded") !== "true");
  showCurrentPage();
});
// A link within this page loads nothing, so the menu would stay over its target.
document.addEventListener("click", (event) => {
  if (event.target.closest("a")) menu.setAttribute("aria-expanded", false);
});
showCurrentPage();

// A browser would break a flag such as --arch at its hyphens.
for (const code of document.querySelectorAll(".textblock code")) {
  if (code.textContent.length <= 16) code.style.whiteSpace = "nowrap";
}

const tables = document.querySelectorAll("div.table");
for (const table of tables) {
  const columns = [...table.querySelectorAll("th")].map((heading) => heading.textContent.trim());
  for (const cell of table.querySelectorAll("td")) {
    if (columns[cell.cellIndex]) cell.dataset.column = columns[cell.cellIndex];
  }
}

function stackWideTables() {
  for (const table of tables) table.classList.remove("stacked");
  const wide = [...tables].filter((table) => table.scrollWidth > table.clientWidth + 1);
  for (const table of wide) table.classList.add("stacked");
}
window.addEventListener("resize", stackWideTables);
stackWideTables();

for (const heading of document.querySelectorAll(".textblock :is(h2, h3, h4)[id]")) {
  const link = document.createElement("a");
  Object.assign(link, { href: "#" + heading.id, className: "own-link", textContent: "#" });
  link.setAttribute("aria-label", "Link to this section");
  heading.append(link);
}

function span(className, ...children) {
  const made = Object.assign(document.createElement("span"), { className });
  made.append(...children);
  return made;
}

function copyButton(text) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  return button;
}

for (const block of document.querySelectorAll("pre.command, pre.printed")) {
  const text = block.textContent.trimEnd();
  const isCommand = block.matches(".command");
  const lines = text.split("\n").map((line) => {
    const [start, ...remark] = isCommand ? line.split(/(?= # )/) : [line];
    return span("wrapped", start, span("remark", ...remark));
  });
  block.replaceChildren(span("", ...lines));
  if (isCommand && navigator.clipboard) block.append(copyButton(text));
}

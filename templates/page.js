"use strict";
// Puts a button on each table and on the methods. What it copies is plain, whatever the window's width and colours.
(() => {
  const words = document.querySelector("main").dataset;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const RULE = "1px solid #000";

  function plainCell(cell, row) {
    const copy = make(cell.closest("thead") ? "th" : "td", { textContent: cell.textContent, colSpan: cell.colSpan });
    if (cell.cellIndex === 0 && row.matches(".member")) copy.prepend("\u2003");
    copy.style.textAlign = cell.matches(".spanner") ? "center" : cell.matches(".number") ? "right" : "left";
    if (cell.cellIndex === 0 && row.matches(".group, .plotted .plain")) copy.style.fontWeight = "bold";
    if (cell.closest("thead") && (cell.textContent || !row.nextElementSibling)) copy.style.borderBottom = RULE;
    return copy;
  }

  // A spreadsheet would take a name that starts with one of these for a formula.
  const defused = (text) => text.replace(/^(?=[=+@-].)/, "\u200b");

  function tableAsCopied(holder) {
    const table = make("table");
    Object.assign(table.style, { borderCollapse: "collapse", borderTop: RULE, borderBottom: RULE });
    const lines = [...holder.querySelector("table").rows].map((row) => {
      const cells = [...row.cells].filter((cell) => !cell.matches(".forest")).map((cell) => plainCell(cell, row));
      for (const cell of cells) cell.textContent = defused(cell.textContent);
      table.insertRow().append(...cells);
      return cells.map((cell) => cell.textContent + "\t".repeat(cell.colSpan - 1)).join("\t");
    });
    const [caption, ...notes] = [...holder.querySelectorAll("caption, .note")].map((part) => part.textContent);
    const paragraph = (textContent) => make("p", { textContent }).outerHTML;
    return {
      "text/html": paragraph(caption) + table.outerHTML + notes.map(paragraph).join(""),
      "text/plain": [caption, ...lines, ...notes].join("\n"),
    };
  }

  function withFoldedTables(holder) {
    const folded = (holder.dataset.folded?.trim().split(" ") ?? []).map((id) => document.getElementById(id));
    const copies = [holder, ...folded].map(tableAsCopied);
    const joined = (type, between) => [type, copies.map((one) => one[type]).join(between)];
    return Object.fromEntries([joined("text/html", ""), joined("text/plain", "\n\n")]);
  }

  // Unlike navigator.clipboard, a copy event needs no permission, so it works in a notebook's frame too.
  function copy(contents) {
    const fill = (event) => {
      for (const [type, content] of Object.entries(contents)) event.clipboardData.setData(type, content);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const done = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return done;
  }

  for (const source of document.querySelectorAll(".table, .quotation")) {
    const button = make("button", { className: "copy", type: "button", textContent: words.copy, ariaLive: "polite" });
    button.addEventListener("click", () => {
      if (!copy(source.matches(".table") ? withFoldedTables(source) : { "text/plain": source.textContent })) return;
      button.textContent = words.copied;
      setTimeout(() => (button.textContent = words.copy), 2000);
    });
    source.matches(".table") ? source.append(button) : source.after(button);
  }
})();

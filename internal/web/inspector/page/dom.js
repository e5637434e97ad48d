// All text reaches the page through setText, and so is never read as markup.

export const byId = (id) => document.getElementById(id);

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Shows one row for each item. Rows are kept from one picture to the next, so that a click, the focus or a
// selection outlives the update. fill returns the text of the row's cells.
// With keyOf, a row stays with its item when others come and go.
export function showRows(parent, tag, className, items, fill, keyOf = (_, i) => i) {
  const keys = items.map((item, i) => String(keyOf(item, i))), wanted = new Set(keys), rows = new Map();
  for (const row of [...parent.children]) {
    if (wanted.has(row.dataset.key) && !rows.has(row.dataset.key)) rows.set(row.dataset.key, row);
    else row.remove();
  }
  items.forEach((item, i) => {
    const row = rows.get(keys[i]) ?? Object.assign(document.createElement(tag), { className });
    row.dataset.key = keys[i];
    if (parent.children[i] !== row) parent.insertBefore(row, parent.children[i] ?? null);
    fill(item, row).forEach((text, cell) => {
      setText(row.children[cell] ?? row.appendChild(document.createElement('span')), text);
    });
  });
}

// Sizes a canvas to its box, and returns a cleared context that counts in CSS pixels.
export function prepare(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext('2d');
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = '11px system-ui, Helvetica, Arial, sans-serif';
  return { context, width, height };
}

export const whole = (n) => Math.round(n).toLocaleString('en');

export const nameOf = (player) => player.name || `player ${player.id}`;

export function clockTime(seconds) {
  const tenths = Math.floor(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, '0')}`;
}

// Reads a time such as 190, 3:10, 3:10.5 or 1:03:10 as seconds. Anything else gives null.
export function parseTime(text) {
  if (!/^\d{1,7}(:[0-5]?\d){0,2}(\.\d+)?$/.test(text.trim())) return null;
  return text.split(':').reduce((seconds, part) => 60 * seconds + Number(part), 0);
}

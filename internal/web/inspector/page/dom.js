// All text reaches the page through setText, and so is never read as markup.

export const byId = (id) => document.getElementById(id);

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Shows one row for each item. Rows are kept from one picture to the next, so that a click, the focus or a
// selection outlives the update. fill returns the text of the row's cells.
export function showRows(parent, tag, className, items, fill) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  items.forEach((item, i) => {
    const row = parent.children[i] ?? parent.appendChild(Object.assign(document.createElement(tag), { className }));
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

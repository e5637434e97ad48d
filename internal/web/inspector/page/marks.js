// Draws what the map says about single entities: what they are attached to, and whether the chosen player predicts them.

/**
 * @typedef {object} Pen
 * @property {CanvasRenderingContext2D} context
 * @property {(x: number) => number} left
 * @property {(z: number) => number} top
 *
 * @typedef {object} Dots
 * @property {number} count
 * @property {(dot: number) => number} x
 * @property {(dot: number) => number} z
 * @property {(dot: number) => number} mark
 *
 * @typedef {{dot: number, parent: [number, number]}} Attached
 */

// These are the marks of picture.go.
const predicted = 3;
const maybePredicted = 4;

/**
 * Ties each attached entity to its parent. Its diamond is open, since it is often right on top of that.
 * @param {Pen} pen
 * @param {{dots: Dots, attached: Attached[]}} picture
 * @param {(dot: number) => string} colorOf
 */
export function drawAttached({ context, left, top }, { dots, attached }, colorOf) {
  const half = 7;
  context.lineWidth = 1.5;
  for (const { dot, parent } of attached) {
    const x = left(dots.x(dot));
    const y = top(dots.z(dot));
    context.strokeStyle = colorOf(dot);
    context.beginPath();
    context.moveTo(left(parent[0]), top(parent[1]));
    context.lineTo(x, y);
    context.moveTo(x - half, y);
    context.lineTo(x, y - half);
    context.lineTo(x + half, y);
    context.lineTo(x, y + half);
    context.closePath();
    context.stroke();
  }
}

/**
 * @param {Pen} pen
 * @param {Dots} dots
 */
export function drawPredicted({ context, left, top }, dots) {
  context.strokeStyle = '#4cc2ff';
  context.lineWidth = 1.5;
  for (let dot = 0; dot < dots.count; dot++) {
    const mark = dots.mark(dot);
    if (mark !== predicted && mark !== maybePredicted) continue;
    context.setLineDash(mark === predicted ? [] : [3, 4]);
    context.beginPath();
    context.arc(left(dots.x(dot)), top(dots.z(dot)), 10, 0, 2 * Math.PI);
    context.stroke();
  }
  context.setLineDash([]);
}

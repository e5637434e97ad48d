// A level of triangles, which the server draws from above as one picture.

/**
 * @typedef {object} Plan
 * @property {ImageBitmap} image
 * @property {[number, number, number, number]} area is the least x and z, and the greatest x and z.
 * @property {number} cell is the metres across a pixel.
 * @property {number} low is the height of the bluest floor.
 * @property {number} high is that of the reddest.
 *
 * @typedef {{plan?: Plan, note: string}} Level
 * @typedef {{context: CanvasRenderingContext2D, width: number, height: number, scale: number,
 *   left: (x: number) => number, top: (z: number) => number}} Pen
 */

/**
 * loadLevel asks for as long as the server is still drawing.
 * @param {() => Promise<Omit<Plan, 'image'> & {png: string}>} ask
 * @param {() => boolean} isWanted
 * @returns {Promise<Level>}
 */
export async function loadLevel(ask, isWanted) {
  for (;;) {
    try {
      const { png, ...plan } = await ask();
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))]));
      return { plan: { ...plan, image }, note: '' };
    } catch (error) {
      const { message, busy } = /** @type {Error & {busy?: boolean}} */ (error);
      if (!busy || !isWanted()) return { note: `The level is not drawn: ${message}. Reload to try again.` };
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

/**
 * drawPlan dims the picture, so that entities stand out of it.
 * @param {Pen} pen
 * @param {Plan} plan
 */
export function drawPlan({ context, scale, left, top }, { image, area: [x0, z0, x1, z1] }) {
  context.save();
  context.globalAlpha = 0.42;
  context.imageSmoothingQuality = 'high';
  context.drawImage(image, left(x0), top(z0), (x1 - x0) * scale, (z1 - z0) * scale);
  context.restore();
}

/**
 * drawKey says what the picture shows, and how coarsely.
 * @param {Pen} pen
 * @param {Plan} plan
 */
export function drawKey({ context, width, height }, { low, high, cell }) {
  /** @param {number} length */
  const metres = (length) => `${Number(length.toPrecision(3))} m`;
  const heights = high - low < 0.01 ? `Floor at ${metres(low)}` : `Floors from ${metres(low)} (blue) to ${metres(high)} (orange)`;
  const text = `${heights} · hatched under a roof · one storey · detail to ${metres(Number(cell.toPrecision(1)))}`;
  context.save();
  Object.assign(context, { fillStyle: '#8d9aad', strokeStyle: '#0c1016', lineWidth: 3, textAlign: 'right' });
  context.strokeText(text, width - 12, height - 6, Math.max(width - 180, 1));
  context.fillText(text, width - 12, height - 6, Math.max(width - 180, 1));
  context.restore();
}

// Controls for a keyboard: the keys that are held.

/**
 * keyControls follows the keyboard from now on. Keys are named by their place, as in KeyboardEvent.code.
 * @returns {import('./retick.d.ts').KeyControls}
 */
export function keyControls() {
  /** @type {Set<string>} */
  const held = new Set();
  addEventListener('keydown', ({ code, metaKey, target }) => {
    const typing = target instanceof Element && target.matches(':read-write');
    // On macOS, a key that goes down together with Command is never reported to come up.
    if (!typing && !metaKey) held.add(code);
  });
  addEventListener('keyup', ({ code }) => held.delete(code));
  addEventListener('blur', () => held.clear());
  /** @param {string[]} codes */
  const down = (...codes) => codes.some((code) => held.has(code));
  return { down, axis: (minus, plus) => Number(down(...plus)) - Number(down(...minus)) };
}

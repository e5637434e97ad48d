// The level's geometry. A mesh may be large, so its triangles cross from Go only when a page asks for them.

/**
 * @typedef {{X: number, Y: number, Z: number}} Vector
 * @typedef {{Min: Vector, Max: Vector}} Box
 * @typedef {Box[] & {triangles: Float32Array, bounds: Box | null}} Level
 */

/**
 * makeLevel gives the list of boxes its other properties. They are not enumerable, so it still passes for a plain list.
 * @param {{level: Box[], levelBounds: Box | null, hasMesh: boolean}} terms
 * @param {() => Uint8Array | undefined} fetchTriangles gives nothing once the connection has closed.
 * @returns {Level}
 */
export function makeLevel({ level, levelBounds, hasMesh }, fetchTriangles) {
  /** @type {Float32Array | undefined} */
  let triangles;
  const warning = hasMesh ? setTimeout(() => console.warn('retick: the level is a mesh, so game.level lists no boxes. Draw game.triangles.'), 1000) : undefined;
  /** @param {() => unknown} value is read only by a page that knows of meshes. */
  const property = (value) => ({
    get() {
      clearTimeout(warning);
      return value();
    },
  });
  return /** @type {Level} */ (Object.defineProperties(level, {
    bounds: property(() => levelBounds),
    triangles: property(() => {
      triangles ??= new Float32Array(fetchTriangles()?.buffer ?? new ArrayBuffer(0));
      return triangles;
    }),
  }));
}

// A LevelLoader calls the page's loadLevel once for each level that it is to show, and has the server wait for it.
export class LevelLoader {
  #load;
  #fail;
  #announced = '';
  #announcements = 0;

  /**
   * @param {(name: string) => unknown} load
   * @param {(error: unknown) => void} fail
   */
  constructor(load, fail) {
    this.#load = load;
    this.#fail = fail;
  }

  /** @param {string} name is that of a level that has begun. One that did before the page joined was never announced to it. */
  begin(name) {
    if (name !== this.#announced) this.#run(name);
    this.#announced = '';
  }

  /**
   * @param {string} name
   * @param {(loading: boolean) => void} setLoading
   */
  async announce(name, setLoading) {
    const announcement = ++this.#announcements;
    this.#announced = name;
    setLoading(true);
    if (await this.#run(name) && announcement === this.#announcements) setLoading(false);
  }

  /** @param {string} name */
  async #run(name) {
    try {
      await Promise.resolve(name).then(this.#load); // so that a failure never closes the game in the middle of a frame
      return true;
    } catch (error) {
      this.#fail(error);
      return false;
    }
  }
}

// All that the page needs of WebGL 2.

/** @typedef {{array: WebGLVertexArrayObject, buffer: WebGLBuffer, count: number}} Mesh */
/** @typedef {Record<string, number | number[]>} Uniforms */
/** @typedef {{program: WebGLProgram, setters: [string, (value: number[]) => void][]}} Shader */

// A vertex is a position, a colour, and one number that each shader reads in its own way.
const vertexFloats = 7;

function drawsInSoftware() {
  const gl = document.createElement('canvas').getContext('webgl2', { failIfMajorPerformanceCaveat: true });
  const name = gl?.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL;
  return !gl || /swiftshader|llvmpipe/i.test(gl.getParameter(name ?? gl.RENDERER));
}

export class Painter {
  #gl;
  #sharpness;
  /** @type {Uniforms} */
  #shared = {};

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const software = drawsInSoftware(); // then a coarse picture keeps the game playable
    const gl = canvas.getContext('webgl2', { alpha: false, antialias: !software });
    if (!gl) throw new Error('The game needs WebGL 2. Turn it on, or use another browser.');
    this.#gl = gl;
    this.#sharpness = software ? 0.5 : Math.min(devicePixelRatio, 2);
    for (const feature of [gl.DEPTH_TEST, gl.CULL_FACE, gl.BLEND]) gl.enable(feature);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @type {(vertexSource: string, fragmentSource: string) => Shader} */
  shader(vertexSource, fragmentSource) {
    const gl = this.#gl;
    const program = gl.createProgram();
    for (const [i, source] of [vertexSource, fragmentSource].entries()) {
      const part = /** @type {WebGLShader} */ (gl.createShader(i ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
      gl.shaderSource(part, source);
      gl.compileShader(part);
      if (!gl.getShaderParameter(part, gl.COMPILE_STATUS)) throw new Error(`A shader did not compile: ${gl.getShaderInfoLog(part)}`);
      gl.attachShader(program, part);
    }
    gl.linkProgram(program);
    const calls = { [gl.FLOAT]: gl.uniform1fv, [gl.FLOAT_VEC2]: gl.uniform2fv, [gl.FLOAT_VEC3]: gl.uniform3fv, [gl.FLOAT_VEC4]: gl.uniform4fv };
    /** @type {Shader['setters']} */
    const setters = Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) }, (_, i) => {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, i));
      const location = gl.getUniformLocation(program, name);
      return [name.replace('[0]', ''), (value) => calls[/** @type {keyof typeof calls} */ (type)].call(gl, location, value)];
    });
    return { program, setters };
  }

  /** @type {(vertices: number[], reused?: Mesh) => Mesh} */
  mesh(vertices, reused) {
    const gl = this.#gl;
    const { array, buffer } = reused ?? { array: gl.createVertexArray(), buffer: gl.createBuffer() };
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vertices), reused ? gl.STREAM_DRAW : gl.STATIC_DRAW);
    for (const slot of [0, 1]) {
      gl.enableVertexAttribArray(slot);
      gl.vertexAttribPointer(slot, 3 + slot, gl.FLOAT, false, 4 * vertexFloats, 12 * slot);
    }
    return { array, buffer, count: vertices.length / vertexFloats };
  }

  /**
   * begin starts a frame.
   * @param {Uniforms} shared go to all that is drawn in it.
   */
  begin(shared) {
    const gl = this.#gl;
    const canvas = /** @type {HTMLCanvasElement} */ (gl.canvas);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * this.#sharpness));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.#shared = { ...shared, pixelsHigh: height };
  }

  /** seeThrough keeps what is drawn next from hiding anything. */
  seeThrough() {
    this.#gl.depthMask(false);
  }

  /** @type {(shader: Shader, mesh: Mesh, uniforms?: Uniforms, primitive?: 'TRIANGLES' | 'POINTS') => void} */
  draw({ program, setters }, { array, count }, uniforms = {}, primitive = 'TRIANGLES') {
    const gl = this.#gl;
    gl.useProgram(program);
    for (const [name, set] of setters) set([uniforms[name] ?? this.#shared[name]].flat());
    gl.bindVertexArray(array);
    gl.drawArrays(gl[primitive], 0, count);
  }
}

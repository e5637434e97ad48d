// The last fifteen seconds of the link's figures.

import { element, setText } from './dom.js';

const sampleEvery = 0.2;
const kept = 75;

const rate = (key) => (now, before, seconds) => Math.max(now[key] - before[key], 0) / seconds / 1000;

// A graph has one or two lines. Its scale reaches at least to top, so that a calm link looks calm.
const graphs = [
  { title: 'Round trip', top: 100, colors: ['#ffa23e'], lines: [(s) => s.rtt], label: ([rtt]) => `${Math.round(rtt)} ms`, whileLost: [0] },
  {
    title: 'Loss down · up', top: 10, colors: ['#ff6bd6', '#c9d6ea'], lines: [(s) => 100 * s.lossDown, (s) => 100 * s.lossUp],
    label: ([down, up]) => `${Math.round(down)} · ${Math.round(up)}%`, whileLost: [100, 100],
  },
  {
    title: 'Down · up', top: 5, colors: ['#5cc8ff', '#c9d6ea'], lines: [rate('bytesDown'), rate('bytesUp')],
    label: ([down, up]) => `${down.toFixed(1)} · ${up.toFixed(1)} kB/s`,
  },
  {
    title: "Server's limits", top: 80, colors: ['#ffe066'], lines: [(s) => s.rateLimit / 1000],
    label: ([kbit], s) => [kbit && `${kbit} kbit/s`, s.datagramLimit && `${s.datagramLimit} B`].filter(Boolean).join(' · ') || 'none',
  },
  {
    title: 'Snapshot buffer', top: 4, colors: ['#4be3a0'], lines: [(s) => s.bufferDepth],
    label: ([depth], s) => `${depth} · ${Math.round(s.viewDelay)} ms delay`,
  },
  {
    title: 'Corrections', top: 2, colors: ['#ff6b6b'], lines: [(now, before) => Math.max(now.corrections - before.corrections, 0)],
    label: (_, s) => `${s.corrections} in all`,
  },
];

export class Graphs {
  #game;
  #rows;
  #last = null;

  constructor(game, holder) {
    this.#game = game;
    this.#rows = graphs.map((graph) => {
      const [figure, canvas] = [element('b'), Object.assign(element('canvas'), { width: 300, height: 60 })];
      figure.style.color = graph.colors[0];
      holder.append(element('div', element('span', graph.title, figure), canvas));
      return { graph, figure, pen: canvas.getContext('2d'), samples: [] };
    });
  }

  update({ now }) {
    if (this.#last && now - this.#last.at < sampleEvery && !this.#game.error) return;
    const stats = this.#game.stats();
    for (const row of this.#last ? this.#rows : []) {
      const unmeasured = this.#game.status !== 'playing' && row.graph.whileLost;
      const sample = unmeasured || row.graph.lines.map((line) => line(stats, this.#last.stats, now - this.#last.at));
      row.samples = [...row.samples.slice(1 - kept), sample];
      setText(row.figure, unmeasured ? 'no answer' : row.graph.label(sample, stats));
      paint(row);
    }
    this.#last = { at: now, stats };
  }
}

function paint({ graph, pen, samples }) {
  const { width, height } = pen.canvas;
  const top = Math.max(graph.top, ...samples.flat()) * 1.15;
  const x = (i) => width - ((samples.length - 1 - i) * width) / (kept - 1);
  pen.reset();
  pen.lineWidth = 3;
  pen.lineJoin = 'round';
  graph.colors.forEach((color, line) => {
    pen.beginPath();
    samples.forEach((sample, i) => pen.lineTo(x(i), height - 2 - ((height - 2) * sample[line]) / top));
    pen.strokeStyle = color;
    pen.stroke();
    pen.lineTo(width, height);
    pen.lineTo(x(0), height);
    pen.fillStyle = `${color}28`;
    pen.fill();
  });
}

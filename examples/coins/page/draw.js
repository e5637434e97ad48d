// Drawing, in the game's metres, with the middle of the field at 0, 0.

const canvas = document.querySelector('canvas');
const pen = canvas.getContext('2d');
const edge = 10; // as in game.go
const margin = 1;

const colourOf = (player) => `hsl(${150 + player * 77} 85% 68%)`;
const textSize = () => Math.max(600 / canvas.clientWidth, 1);

export function clear() {
  const size = Math.round(canvas.clientWidth * devicePixelRatio);
  if (canvas.width !== size) canvas.width = canvas.height = size;
  const scale = size / (2 * (edge + margin));
  pen.reset();
  pen.setTransform(scale, 0, 0, scale, size / 2, size / 2);
  pen.fillStyle = '#19223f';
  for (let x = -edge; x < edge; x += 2) {
    for (let y = -edge + ((x + edge) % 4); y < edge; y += 4) pen.fillRect(x, y, 2, 2);
  }
}

// drawDisc's width, from 0 to 1, turns it on its edge.
export function drawDisc({ X, Y }, radius, colour, width = 1) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.ellipse(X, Y, radius * width, radius, 0, 0, 2 * Math.PI);
  pen.fill();
}

export function drawText({ X, Y }, text, colour, align = 'center') {
  pen.save();
  pen.translate(X, Y);
  pen.scale(textSize() / 32, textSize() / 32); // browsers round a tiny font's size
  Object.assign(pen, { font: '600 16px system-ui, sans-serif', fillStyle: colour, textAlign: align });
  pen.fillText(text, 0, 0);
  pen.restore();
}

export function drawCoin(at, time) {
  const width = 0.25 + 0.75 * Math.abs(Math.cos(time / 400 + at.X));
  drawDisc(at, 0.6, '#ffc94012');
  drawDisc(at, 0.38, '#e09a1b', width);
  drawDisc(at, 0.28, '#ffd95e', width);
}

export function drawRunner(at, player, mine) {
  drawDisc({ X: at.X, Y: at.Y + 0.15 }, 0.55, '#0006');
  if (mine) drawDisc(at, 0.62, 'white');
  drawDisc(at, 0.52, colourOf(player));
  for (const side of [-0.18, 0.18]) drawDisc({ X: at.X + side, Y: at.Y - 0.08 }, 0.12, '#141b33', 0.65);
}

export function drawScores(runners, me) {
  const best = [...runners].sort((a, b) => b.Score.Coins - a.Score.Coins);
  best.forEach((runner, place) => {
    if (place >= 5 && runner !== me) return;
    const Y = -edge + 0.7 * textSize() * Math.min(place, 5);
    drawText({ X: -edge - 0.3, Y }, runner === me ? 'You' : `Player ${runner.owner}`, colourOf(runner.owner), 'left');
    drawText({ X: -edge - 0.3 + 4 * textSize(), Y }, runner.Score.Coins, 'white', 'right');
  });
}

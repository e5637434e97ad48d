// The scoreboard, the player's score, the map and the news. Names only ever go into textContent.

import { dishOf, hueOf, nameOf, profileOf } from './players.js';

const $ = (selector) => document.querySelector(selector);

const splitMass = 36; // as in head.go
const maxPieces = 7;

function splitHint(head) {
  if (!head?.Head) return '';
  if (head.Head.Pieces >= maxPieces) return 'too many pieces to split';
  return head.Cell.Mass >= splitMass ? 'ready to split' : `${splitMass - head.Cell.Mass} more to split`;
}

function write(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

export class Hud {
  #game;
  #map = $('#map').getContext('2d');

  constructor(game) {
    this.#game = game;
    $('#hud').hidden = false;
  }

  update() {
    const game = this.#game;
    const dish = dishOf(game);
    if (!dish) return;
    const players = game.having('Profile').size;
    write($('#count'), players === 1 ? '1 player' : `${players} players`);
    this.#showLeaders(dish.Leaders.Rows);
    this.#showMap(dish.Dish.Half);
    if (game.spectating) {
      this.#watch(dish.Leaders.Rows[0].Player);
      return;
    }
    const score = profileOf(game, game.player)?.Score;
    write($('#score b'), score?.Mass ?? '');
    write($('#score span'), score?.Rank ? `rank ${score.Rank} of ${players}` : '');
    write($('#score small'), splitHint(game.controlled));
    for (const { Of, By } of game.eventsOf('Swallowed')) {
      if (Of === game.player) tell(`${nameOf(game, By)} took a bite of you`);
      if (By === game.player) tell(`You took a bite of ${nameOf(game, Of)}`);
    }
  }

  #watch(leader) {
    this.#game.follow(leader);
    write($('#score b'), nameOf(this.#game, leader));
    write($('#score span'), 'watching the leader');
  }

  #showLeaders(rows) {
    const list = $('#board ol');
    rows.forEach(({ Player, Mass }, i) => {
      const row = list.children[i] ?? list.appendChild(document.createElement('li'));
      if (!row.firstChild) row.append(document.createElement('span'), document.createElement('b'));
      row.hidden = Player === 0;
      row.classList.toggle('mine', Player === this.#game.player);
      row.firstChild.style.color = `hsl(${hueOf(Player)} 90% 76%)`;
      write(row.firstChild, nameOf(this.#game, Player));
      write(row.lastChild, Mass);
    });
  }

  // The map has only the cells that this client is sent, so it also shows relevance at work.
  #showMap(half) {
    const pen = this.#map;
    const scale = pen.canvas.width / (2 * half);
    pen.reset();
    pen.setTransform(scale, 0, 0, scale, half * scale, half * scale);
    for (const cell of this.#game.having('Cell')) {
      const mine = cell.owner === this.#game.viewpoint?.owner;
      pen.fillStyle = mine ? '#fff' : `hsl(${hueOf(cell.owner)} 85% 62%)`;
      pen.beginPath();
      pen.arc(cell.Place.At.X, cell.Place.At.Y, mine ? 6 : 2 + Math.sqrt(cell.Cell.Mass) / 5, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}

function tell(text) {
  write($('#news'), text);
  $('#news').animate({ opacity: [1, 1, 0] }, 2500);
}

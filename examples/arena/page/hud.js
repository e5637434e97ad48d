// The player's gauges, and what events put on the screen.

import { Chat } from './chat.js';
import { $, element, flash, post, setText } from './dom.js';
import { nameOf, nameplate, profileOf } from './players.js';
import { showRound } from './round.js';
import { isAlive, magazine, reloadTime } from './rules.js';
import { Scoreboard } from './scores.js';

export class Hud {
  #game;
  #scoreboard;
  #chat;
  #joins;

  constructor(game, controls) {
    this.#game = game;
    this.#scoreboard = new Scoreboard(game, controls);
    this.#chat = new Chat(game, controls);
    $('#hud').hidden = false;
  }

  update(time) {
    const game = this.#game;
    if (game.joins !== this.#joins) $('#feed').replaceChildren();
    this.#joins = game.joins;
    for (const { type, value } of game.events) {
      if (type === 'Wounded') this.#wounded(value);
      if (type === 'Killed') this.#killed(value);
      if (type === 'Said') this.#chat.said(value);
      if (type === 'PickedUp') toast(value.Rockets ? 'Rockets' : 'Health');
    }
    this.#chat.update(time);
    if (game.controlled) this.#showVitals(game.controlled);
    this.#scoreboard.update(showRound(game));
  }

  #showVitals(me) {
    const { Health, Gear } = me;
    const profile = profileOf(this.#game, this.#game.player);
    document.body.classList.toggle('dead', !isAlive(me));
    $('.health').classList.toggle('low', Health.Points <= 30);
    setText($('#me'), profile?.Profile.Name ?? '');
    setText($('#kills'), profile?.Score.Kills ?? 0);
    setText($('#health'), Health.Points);
    setText($('#rounds'), Gear.Reloading > 0 ? '···' : Gear.Rounds);
    setText($('#rockets'), Gear.Rockets);
    $('#health-bar').style.scale = `${Health.Points / 100} 1`;
    $('#rounds-bar').style.scale = `${Gear.Reloading > 0 ? 1 - Gear.Reloading / reloadTime : Gear.Rounds / magazine} 1`;
  }

  #wounded({ Attacker, HeadShot }) {
    if (Attacker === this.#game.player) {
      mark(HeadShot ? 'head' : 'body');
      return;
    }
    flash($('#pain'), 400);
    this.#pointAt([...this.#game.having('Flags')].find(({ owner }) => owner === Attacker));
  }

  // An arc around the crosshair shows where a hit came from, with straight ahead at the top.
  #pointAt(attacker) {
    const me = this.#game.controlled;
    if (!attacker || !me) return;
    const [from, to] = [me, attacker].map(({ Transform }) => Transform.Position);
    $('#threat').style.rotate = `${me.Transform.Yaw - Math.atan2(from.X - to.X, from.Z - to.Z)}rad`;
    flash($('#threat'), 900);
  }

  #killed({ Killer, Victim, Weapon, HeadShot }) {
    const game = this.#game;
    const line = element('li', nameplate(game, Killer), element('em', HeadShot ? `${Weapon} · head` : Weapon), nameplate(game, Victim));
    line.classList.toggle('mine', Killer === game.player || Victim === game.player);
    post($('#feed'), line, { most: 5, seconds: 6 });
    if (Killer === game.player) {
      mark('kill');
      toast(`You got ${nameOf(game, Victim)}`);
    } else if (Victim === game.player) {
      toast(`${nameOf(game, Killer)} got you`);
    }
  }
}

// The marker waits for the server's word, so it is never wrong.
function mark(kind) {
  $('#marker').className = kind;
  flash($('#marker'), 350);
}

function toast(text) {
  setText($('#toast'), text);
  flash($('#toast'), 1800);
}

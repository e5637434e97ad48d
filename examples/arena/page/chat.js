// Chat: the Say command going up, and Said events coming down.

import { limitBytes } from './retick/retick.js';
import { $, element, post, setText } from './dom.js';
import { nameplate } from './players.js';
import { lineBurst, lineBytes, lineCost } from './rules.js';

// The server drops a line without a word, so one that has not come back after this many seconds of play is lost.
const echoWait = 3;
// The server leaves out what cannot be printed.
const printed = (text) => text.replace(/[\p{C}\s]/gu, '');

export class Chat {
  #game;
  #form = $('#say');
  #field = $('#say input');
  #awaited = [];
  #paidAt = 0;

  constructor(game, controls) {
    this.#game = game;
    const [form, field] = [this.#form, this.#field];
    limitBytes(field, lineBytes);
    const close = () => {
      this.#fill('', '');
      field.blur();
    };
    controls.on('Enter', () => {
      if (game.spectating) return;
      controls.release();
      form.hidden = false;
      field.focus();
    });
    field.onkeydown = (event) => {
      if (event.code === 'Escape') close();
      if (event.code !== 'Tab') return;
      event.preventDefault();
      event.stopPropagation();
      field.blur();
    };
    field.onblur = () => { form.hidden = !field.value; };
    form.onsubmit = (event) => {
      event.preventDefault();
      // A line that finds no room stays in the field.
      const obstacle = printed(field.value) && this.#send(field.value);
      if (obstacle) this.#fill(field.value, obstacle);
      else close();
    };
  }

  #send(text) {
    const now = performance.now();
    if (this.#game.status !== 'playing') return 'Not sent: there is no connection.';
    if (this.#paidAt - now > (lineBurst - 1) * lineCost || !this.#game.send('Say', { Text: text })) {
      return 'Not sent: too many lines. Wait a second.';
    }
    this.#paidAt = Math.max(this.#paidAt, now) + lineCost;
    this.#awaited.push({ text, waited: 0 });
    return '';
  }

  #fill(text, reason) {
    this.#field.value = text;
    this.#form.hidden = !text;
    setText($('#say output'), reason);
  }

  update({ dt }) {
    const [oldest] = this.#awaited;
    if (!oldest) return;
    const { status } = this.#game;
    for (const line of this.#awaited) line.waited += status === 'playing' ? dt : 0;
    if (this.#field.value || document.activeElement === this.#field || (oldest.waited < echoWait && status !== 'closed')) return;
    this.#fill(this.#awaited.shift().text, 'Not delivered: the chat was too busy, or the connection was lost.');
  }

  said({ Player, Text }) {
    post($('#chat'), element('li', nameplate(this.#game, Player), element('bdi', Text)), { most: 6, seconds: 15 });
    if (Player !== this.#game.player) return;
    const isThis = (text) => printed(text) === printed(Text);
    const at = this.#awaited.findIndex(({ text }) => isThis(text));
    if (at >= 0) this.#awaited.splice(at, 1);
    else if (document.activeElement !== this.#field && isThis(this.#field.value)) this.#fill('', ''); // it was only late
  }
}

// Chat: the Say command going up, and Said events coming down.

import { limitBytes } from './retick/retick.js';
import { $, element, post } from './dom.js';
import { nameplate } from './players.js';
import { lineBytes } from './rules.js';

export class Chat {
  #game;

  constructor(game, controls) {
    this.#game = game;
    const form = $('#say');
    const [field] = form.elements;
    limitBytes(field, lineBytes);
    const close = () => {
      field.value = '';
      field.blur();
      form.hidden = true;
    };
    controls.on('Enter', () => {
      if (game.spectating) return;
      controls.release();
      form.hidden = false;
      field.focus();
    });
    field.onkeydown = ({ code }) => { if (code === 'Escape') close(); };
    field.onblur = () => { form.hidden = true; };
    form.onsubmit = (event) => {
      event.preventDefault();
      // A line that finds no room stays in the field.
      if (!field.value.trim() || game.send('Say', { Text: field.value })) close();
    };
  }

  said({ Player, Text }) {
    post($('#chat'), element('li', nameplate(this.#game, Player), element('bdi', Text)), { most: 6, seconds: 15 });
  }
}

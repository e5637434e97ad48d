// Lets a page that is reloaded take its own player back. The server gives a player slot to whoever comes with its
// account, so the old page leaves without a goodbye and hands its ticket to the new one.

/**
 * @typedef {object} Handover
 * @property {{token: string, secret: string}} ticket
 * @property {string} issuer tells one run of the server from the next.
 */

// Undefined in a browser that does not say where a page is going, and that so may always be reloading.
let reloading = 'onpageswap' in globalThis ? false : undefined;
// A framework may import this module on its server too, where there is no page.
globalThis.addEventListener?.('pageswap', ({ activation }) => {
  reloading = activation?.entry.url === location.href;
});

/**
 * mayBeReload reports whether a page that is going away may be back in a moment.
 * @param {PageTransitionEvent} pagehide
 */
export const mayBeReload = ({ persisted }) => !persisted && reloading !== false;

// A TicketStore holds a guest's ticket only while no page uses it. A browser copies the storage into a duplicated
// tab, which must be a second player and not replace the first.
export class TicketStore {
  #key;

  /**
   * @param {URL} server
   * @param {{name: string, session: string, spectate: boolean}} guest
   */
  constructor(server, { name, session, spectate }) {
    this.#key = `retick ${JSON.stringify([server, session, name, Boolean(spectate)])}`;
  }

  /** @param {Handover} handover */
  put(handover) {
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(handover));
    } catch {
      // Where storage is forbidden or full, the next page joins as a new player.
    }
  }

  /** @returns {Handover | null} */
  take() {
    try {
      const text = sessionStorage.getItem(this.#key);
      sessionStorage.removeItem(this.#key);
      return JSON.parse(text ?? 'null');
    } catch {
      return null;
    }
  }
}

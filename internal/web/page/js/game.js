// What connect returns. It outlives connections: a player who has lost its seat while the tab slept joins
// again, and the page only sees the old entities vanish and new ones appear.

import { Connection } from './connection.js';
import { GameError, ask } from './errors.js';
import { LevelLoader, makeLevel } from './level.js';
import { TicketStore, mayBeReload } from './reload.js';
import { find } from './types.js';
import { World } from './world.js';

const lostNotice = 'Connection lost. Reconnecting…';
// A hiccup is over before a notice could be read. The time counts from the first frame that shows it, or one
// slow frame of the page's own would use it up.
const lostNoticeAfter = 400;
const newPlayerNotice = 'The connection was lost for too long, so you have joined again as a new player.';
const newPlayerNoticeFor = 6000;
const staleBindings = "This page was built for other types than the game now has. Reload it, or if it is yours, run the game's bindings command again.";

export class Game {
  // error is the GameError that closed the game, if one did.
  error = null;
  #server;
  #openClient;
  #settings;
  #connection = null;
  #store;
  #handover = null;
  #world = new World();
  #terms;
  #level;
  #geometry;
  #loader;
  #closed = false;
  #newsSeen = false;
  #notice = '';
  #lostAt = null;
  #joins = 0;
  #newPlayerAt = -Infinity;
  #stats;
  #link = { rtt: 0, jitter: 0, loss: 0, downRate: 0, upRate: 0, queue: 0, mtu: 0 };
  #switches = { prediction: true, interpolation: true, lagCompensation: true, unpredicted: [] };
  #listeners = new AbortController();

  static async open(server, openClient, settings) {
    const game = new Game();
    game.#server = server;
    game.#openClient = openClient;
    game.#settings = settings;
    game.#notify(settings.spectate ? 'Connecting. Spectators see the session a little late…' : 'Connecting…');
    game.#loader = settings.loadLevel && new LevelLoader(settings.loadLevel, (error) => {
      reportError(error);
      game.#pageFailed(error);
    });
    game.#store = new TicketStore(server, settings);
    // The goodbye frees the seat at once. If the page comes back from the browser's cache, it joins anew.
    const { signal } = game.#listeners;
    addEventListener('pagehide', (event) => {
      if (game.#handover) game.#store.put(game.#handover);
      if (!mayBeReload(event)) game.#connection?.close();
    }, { signal });
    await game.#join().catch((error) => {
      game.#listeners.abort();
      throw error;
    });
    addEventListener('pageshow', ({ persisted }) => persisted && game.#rejoin(), { signal });
    return game;
  }

  async #join() {
    const { name, session, spectate, ticket } = this.#settings;
    if (ticket) return this.#enter(ticket);
    const kept = (this.#handover = this.#store.take());
    // A restarted server would leave an old ticket unanswered for seconds. Its WebSocket has a new pass, which shows that at once.
    // One that saves its sessions still takes old tickets, and names an issuer that does not change.
    // In a fleet the ticket has its own sockets, and the server that is asked may be another each time.
    const asked = ask(new URL('retick/sockets', this.#server), {}).then(({ issuer, websocket }) => issuer ?? websocket);
    if (kept && (kept.issuer === await asked || kept.ticket?.sockets)) {
      try {
        return await this.#enter(kept.ticket);
      } catch {
        // The slot is gone. If anything else is wrong, the new ticket meets that too.
      }
    }
    const role = spectate ? 'spectator' : 'player';
    const [issuer, fresh] = await Promise.all([asked, ask(new URL('join', this.#server), { name, session, role })]);
    this.#handover = { issuer, ticket: fresh };
    return this.#enter(fresh);
  }

  async #enter(ticket) {
    const connection = await Connection.open(this.#server, this.#openClient, this.#settings.transport, ticket);
    await new Promise((resolve, reject) => {
      connection.onEnd = reject;
      connection.onFrame = (bytes) => {
        const { bindings } = this.#settings;
        if (bindings && bindings.hash !== connection.client.describe().bindings) {
          connection.close();
          return reject(new GameError('stale bindings', staleBindings));
        }
        if (this.#closed) connection.close();
        else this.#adopt(connection, bytes);
        resolve();
      };
    });
  }

  #adopt(connection, bytes) {
    const former = this.#connection && { player: this.player, token: this.#connection.ticket.token };
    this.#joins++;
    this.#connection = connection;
    this.#terms = connection.client.describe();
    this.#forgetSeenNews();
    this.#world.begin(this.#terms);
    this.#stats = connection.client.stats();
    this.setLink();
    this.setSwitches();
    connection.onFrame = (next) => this.#read(next);
    connection.onEnd = (error) => (error.reason === 'timed out' && !this.#settings.ticket ? this.#rejoin() : this.#fail(error));
    this.#takeLevel();
    this.#read(bytes);
    const isNew = former && (former.player !== this.player || former.token !== connection.ticket.token);
    if (isNew && !this.spectating) this.#newPlayerAt = performance.now();
  }

  #read(bytes) {
    this.#forgetSeenNews();
    this.#world.read(bytes);
    if (this.#world.levelBegan) {
      this.#takeLevel();
      this.#loader?.begin(this.levelName);
    }
    if (this.#world.levelAnnounced) this.#loader?.announce(this.nextLevel, (loading) => this.#client?.setLoading(loading));
    if (this.#world.status === 'playing') {
      this.#lostAt = null;
      const hasNews = performance.now() - this.#newPlayerAt < newPlayerNoticeFor;
      if (hasNews && document.hidden) this.#newPlayerAt = performance.now(); // it waits to be read
      this.#notify(hasNews ? newPlayerNotice : '');
    } else if (performance.now() - (this.#lostAt ??= performance.now()) > lostNoticeAfter) {
      this.#notify(lostNotice);
    }
  }

  #takeLevel() {
    this.#geometry = this.#client.level();
    this.#level = undefined;
  }

  #forgetSeenNews() {
    if (this.#newsSeen) this.#world.forget();
    this.#newsSeen = false;
  }

  #rejoin() {
    this.#world.status = 'lost';
    this.#notify(lostNotice);
    this.#join().catch((error) => this.#fail(error));
  }

  #fail(error) {
    if (this.#closed) return;
    this.error = error;
    // After a deploy, a saved session keeps the player for the page that is reloaded.
    if (error.reason === 'outdated' && this.#handover) this.#store.put(this.#handover);
    this.close();
    this.#notify(error.message);
  }

  #pageFailed(error) {
    this.#fail(new GameError('page error', `The page has failed: ${error?.message ?? error}`));
  }

  #notify(text) {
    if (text !== this.#notice) this.#settings.notify((this.#notice = text));
  }

  get #client() { return this.#connection.client; }

  get status() { return this.#closed ? 'closed' : this.#world.status; }
  get joins() { return this.#joins; }
  get transport() { return this.#connection.socket.transport; }
  get player() { return this.#world.player; }
  get team() { return this.#world.team; }
  get controlled() { return this.#world.controlled; }
  get followed() { return this.#world.followed; }
  get viewpoint() { return this.#world.viewpoint; }
  get serverTime() { return this.#world.serverTime; }
  get viewTime() { return this.#world.viewTime; }
  get entities() { return this.#world.entities; }
  get appeared() { return this.#world.appeared; }
  get vanished() { return this.#world.vanished; }
  get replaced() { return this.#world.replaced; }
  get events() { return this.#world.events; }
  get cues() { return this.#world.cues; }
  get cancelledCues() { return this.#world.cancelledCues; }
  get corrections() { return this.#world.corrections; }
  get shots() { return this.#world.shots; }
  get spectating() { return this.#terms.spectating; }
  get schema() { return this.#terms.schema; }
  get level() { return (this.#level ??= makeLevel(this.#geometry, () => this.#client?.triangles())); }
  get levelName() { return this.#world.levelName; }
  get nextLevel() { return this.#world.nextLevel; }
  get arrived() { return this.#world.arrived; }
  get triangles() { return this.level.triangles; }
  get hitboxes() { return this.#terms.hitboxes; }
  get params() { return this.#terms.params; }
  get maxPlayers() { return this.#terms.maxPlayers; }
  get tickRate() { return this.#terms.tickRate; }
  get snapshotEvery() { return this.#terms.snapshotEvery; }

  // having is the live Set of the entities that have a component.
  having(component) {
    return this.#world.having(find(this.#world.types.components, component, 'replicated component').name);
  }

  // eventsOf lists the values of one type among the events.
  eventsOf(name) {
    find(this.#world.types.events, name, 'event');
    return this.events.filter(({ type }) => type === name).map(({ value }) => value);
  }

  /**
   * cuesOf lists the cues of one type.
   * @param {string} name
   * @returns {{type: string, entity: number, value: object}[]}
   */
  cuesOf(name) {
    find(this.#world.types.cues, name, 'cue');
    return this.cues.filter(({ type }) => type === name);
  }

  setInput(name, value) {
    const type = find(this.#world.types.inputs, name, 'input');
    this.#client?.setInput(type.id, type.write(value));
  }

  // send queues a reliable command, and reports whether there was room for it.
  send(name, value = {}) {
    const type = find(this.#world.types.commands, name, 'command');
    return this.#client?.send(type.id, type.write(value)) === null;
  }

  follow(player) {
    this.#client?.follow(Math.max(Number(player) | 0, 0));
  }

  // update runs one frame. The news that it leaves is all since the last update.
  update() {
    this.#forgetSeenNews();
    this.#connection.frame();
    this.#newsSeen = true;
  }

  // run calls back after each update, for every animation frame up to the one in which the game closes.
  run(frame) {
    const step = (time) => {
      this.update();
      try {
        frame(time);
      } catch (error) {
        // Otherwise the picture would just freeze, with the seat still taken.
        this.#pageFailed(error);
        throw error;
      }
      if (!this.#closed) requestAnimationFrame(step);
    };
    requestAnimationFrame(step);
  }

  ray(from, move) {
    return this.#client?.ray(...[from, move].flatMap((v) => [v.X, v.Y, v.Z].map(Number))) ?? null;
  }

  stats() {
    return (this.#stats = this.#client?.stats() ?? this.#stats);
  }

  setLink(changes) {
    const link = { ...this.#link, ...changes };
    const complaint = this.#client?.impair(...[link.rtt, link.jitter, link.loss, link.downRate, link.upRate, link.queue, link.mtu].map(Number));
    if (complaint) throw new RangeError(complaint);
    this.#link = link;
  }

  setSwitches(changes) {
    const unpredicted = [changes?.unpredicted ?? this.#switches.unpredicted].flat();
    const ids = Uint8Array.from(unpredicted, (name) => find(this.#world.types.components, name, 'replicated component').id);
    const { prediction, interpolation, lagCompensation } = Object.assign(this.#switches, changes, { unpredicted });
    this.#client?.setSwitches(prediction, interpolation, lagCompensation, ids);
  }

  // explainShots resolves to the server's reports of this player's latest shots, after the one with that id.
  async explainShots(after = 0) {
    if (this.#closed) throw this.error ?? new GameError('left', 'The game is closed.');
    const { token, secret } = this.#connection.ticket;
    const { shots } = await ask(new URL('retick/shots', this.#server), { token, secret, after });
    // The server names an entity by index and generation, as in 83v1.
    for (const body of shots.flatMap(({ hit, targets }) => [hit, ...(targets ?? [])]).filter((found) => found?.entity)) {
      const [index, generation] = body.entity.split('v').map(Number);
      body.id = generation * this.#terms.maxEntities + index;
    }
    return shots;
  }

  close() {
    this.#closed = true;
    this.#listeners.abort();
    this.#connection.close();
  }
}

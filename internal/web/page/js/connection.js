// One seat in a session: the Go client, with the socket and the timers that drive it.

import { GameError, fromBase64 } from './errors.js';
import { Socket } from './socket.js';

// With no frame for this long, the connection runs its own. A hidden tab gets no animation frames and few
// timers, but it does get datagrams, so the player keeps its seat.
const idleAfter = 80;
const pulse = 20;
// After the page has stalled, datagrams are waiting behind this frame. Running it before they are read would
// look to the client like a silent server.
const stall = 250;
const backlogTime = 30;

export class Connection {
  // client holds the functions of export_js.go, and is null once the connection is closed.
  client = null;
  ticket;
  socket;
  // playing is set from the first frame that has a world.
  playing = false;
  // onFrame gets the bytes of each frame, and onEnd a GameError.
  onFrame;
  onEnd;
  #lastFrame = 0;
  #woke = 0;
  #pulse;
  #flush;

  static async open(server, openClient, transport, ticket) {
    const c = new Connection();
    c.ticket = ticket;
    c.socket = new Socket(server, transport, (datagram) => c.#receive(datagram), c.ticket.sockets);
    await c.socket.open();
    const client = openClient(fromBase64(c.ticket.token), fromBase64(c.ticket.secret), performance.now(), (datagram) => c.socket.send(datagram));
    if (typeof client !== 'object') {
      c.socket.close();
      throw new GameError('failed', client ?? "The game's client has crashed; the console says why.");
    }
    c.client = client;
    c.#pulse = setInterval(() => c.#frameIfIdle(), pulse);
    return c;
  }

  #receive(datagram) {
    this.client?.receive(performance.now(), datagram);
    this.#frameIfIdle();
  }

  #frameIfIdle() {
    const patience = document.hidden || !this.playing ? pulse / 2 : idleAfter;
    if (performance.now() - this.#lastFrame >= patience) this.frame();
  }

  frame() {
    if (!this.client || this.#awaitsBacklog()) return;
    // Nobody is at the controls, and the page may never have seen the key come up.
    if (document.hidden && this.playing) this.client.release();
    this.#lastFrame = performance.now();
    const bytes = this.client.frame(this.#lastFrame);
    if (bytes === undefined) {
      this.client = null; // Go has panicked, and takes no more calls
      this.#end({ reason: 'failed', detail: "The game's client has crashed; the console says why." });
      return;
    }
    this.#sendDue();
    if (bytes) this.onFrame(bytes);
    this.playing ||= Boolean(bytes);
    const failure = this.client?.failure();
    if (failure) this.#end(failure);
  }

  #awaitsBacklog() {
    const now = performance.now();
    if (!this.playing || now - this.#lastFrame < stall) return false;
    if (this.#woke < this.#lastFrame) this.#woke = now;
    return now - this.#woke < backlogTime;
  }

  #sendDue() {
    clearTimeout(this.#flush);
    const wait = this.client.flush(performance.now());
    if (wait !== null) this.#flush = setTimeout(() => this.#sendDue(), Math.ceil(wait));
  }

  #end({ reason, detail }) {
    this.close();
    this.onEnd(new GameError(reason, detail));
  }

  close() {
    clearInterval(this.#pulse);
    clearTimeout(this.#flush);
    this.client?.close();
    this.client = null;
    this.socket.close();
  }
}

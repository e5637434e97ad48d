// Carries datagrams to the server and back: over WebTransport where that works, and else over WebSocket.
// The packets name their connection, so a socket that breaks can be replaced without the game noticing.

import { GameError, ask, fromBase64 } from './errors.js';

// A network that blocks UDP says nothing, so WebTransport is given up after this long, unless it is the only choice.
const fallbackAfter = 3000;
const openTimeout = 10_000;
// The server speaks at least once a second.
const silenceLimit = 4000;
// A sender that is this far behind drops datagrams, as a network would.
const maxUnsentBytes = 4096;
const maxUnsentDatagrams = 16;

export class Socket {
  // transport is the one in use: 'webtransport' or 'websocket'.
  transport = '';
  #server;
  #wanted;
  #receive;
  #offer;
  #carrier = null;
  #heard = 0;
  #opening = false;
  #closed = false;

  // In a fleet the ticket may be for another server, and then comes with the offer of that one's sockets.
  constructor(server, wanted, receive, offer) {
    if (!['auto', 'webtransport', 'websocket'].includes(wanted)) {
      throw new GameError('bad request', `The transport must be auto, webtransport or websocket, not "${wanted}".`);
    }
    this.#server = server;
    this.#wanted = wanted;
    this.#offer = offer;
    this.#receive = (datagram) => {
      this.#heard = performance.now();
      receive(datagram);
    };
  }

  async open() {
    this.#opening = true;
    try {
      const carrier = await this.#choose(this.#offer ?? await ask(new URL('retick/sockets', this.#server), {}));
      this.#carrier?.close();
      this.#carrier = carrier;
      this.transport = carrier.transport;
      if (this.#closed) carrier.close();
    } finally {
      this.#opening = false;
      this.#heard = performance.now();
    }
  }

  async #choose(offer) {
    const offered = offer.webtransport && typeof WebTransport === 'function';
    if (this.#wanted === 'webtransport') {
      if (!offered) throw new GameError('unsupported', 'WebTransport needs a secure page, and a browser and server that have it.');
      return openWebTransport(offer, this.#receive, openTimeout);
    }
    if (this.#wanted === 'auto' && offered) {
      try {
        return await openWebTransport(offer, this.#receive, fallbackAfter);
      } catch {
        // The WebSocket goes wherever the page came from.
      }
    }
    return openWebSocket(new URL(offer.websocket, this.#server), this.#receive);
  }

  send(datagram) {
    const silence = performance.now() - this.#heard;
    if (!this.#opening && !this.#closed && silence > (this.#carrier.broken ? silenceLimit / 8 : silenceLimit)) {
      this.open().catch(() => {}); // it is tried again for as long as the client sends
    }
    if (!this.#carrier.broken) this.#carrier.send(datagram);
  }

  close() {
    this.#closed = true;
    // WebTransport discards what it has not sent, and that would be the goodbye.
    setTimeout(() => this.#carrier?.close(), 250);
  }
}

function within(milliseconds, opened, carrier) {
  return new Promise((resolve, reject) => {
    const fail = (error) => {
      carrier.close();
      reject(new GameError('unreachable', `the ${carrier.transport} did not open: ${error.message}`));
    };
    const timer = setTimeout(fail, milliseconds, new Error('no answer'));
    opened.then(() => resolve(carrier), fail).finally(() => clearTimeout(timer));
  });
}

async function openWebTransport(offer, receive, timeout) {
  const hashes = offer.hashes?.map((hash) => ({ algorithm: 'sha-256', value: fromBase64(hash) }));
  const session = new WebTransport(offer.webtransport, hashes ? { serverCertificateHashes: hashes } : {});
  const carrier = { transport: 'webtransport', broken: false, close: () => session.close() };
  const broke = () => { carrier.broken = true; };
  session.closed.then(broke, broke);
  await within(timeout, session.ready, carrier);

  const { datagrams } = session;
  datagrams.incomingHighWaterMark = 64;
  const writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
  carrier.send = (datagram) => {
    if (writer.desiredSize > -maxUnsentDatagrams) writer.write(datagram).catch(broke);
  };
  readAll(datagrams.readable.getReader(), receive).catch(broke);
  return carrier;
}

async function readAll(reader, receive) {
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    try {
      receive(next.value);
    } catch (error) {
      reportError(error); // a fault in the page is no reason to stop reading
    }
  }
}

function openWebSocket(url, receive) {
  const socket = new WebSocket(url.href.replace(/^http/, 'ws'));
  socket.binaryType = 'arraybuffer';
  socket.onmessage = ({ data }) => receive(new Uint8Array(data));
  const carrier = {
    transport: 'websocket',
    get broken() { return socket.readyState !== WebSocket.OPEN; },
    send(datagram) {
      if (socket.bufferedAmount < maxUnsentBytes) socket.send(datagram);
    },
    close: () => socket.close(),
  };
  return within(openTimeout, new Promise((resolve, reject) => {
    socket.onopen = resolve;
    socket.onclose = () => reject(new Error('it was refused'));
  }), carrier);
}

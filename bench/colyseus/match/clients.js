// Every STRIDE'th player of server.js. It prints a sight of measure.go when they have joined. The first line of
// its input sets them running, and each later one asks for another sight.
//
//   node clients.js URL PLAYERS FIRST STRIDE
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@colyseus/sdk";

const tickMs = 50;

/** @typedef {{ connected: number, updates: number, moving: number, metres: number }} Sight */

class Player {
  /** @type {Map<string, { x: number, y: number }>} */
  seen = new Map();
  updates = 0;

  /**
   * @param {import("@colyseus/sdk").Room} room
   * @param {number} phase From 0 to 1. It gives each player its own moment in a tick and its own heading.
   */
  constructor(room, phase) {
    this.room = room;
    this.phase = phase;
    room.reconnection.enabled = false;
    room.onStateChange(() => this.updates++);
  }

  async run() {
    /** @type {import("@colyseus/sdk").InputHandle<{ heading: number }>} */
    const input = this.room.input();
    for (let tick = Math.ceil(performance.now() / tickMs); ; tick++) {
      await sleep(Math.max((tick + this.phase) * tickMs - performance.now(), 0));
      input.data.heading = 2 * Math.PI * this.phase + (tick * tickMs) / 1000;
      input.send();
    }
  }

  /** @param {Sight} all */
  look(all) {
    all.connected += Number(this.room.connection.isOpen);
    all.updates += this.updates;
    this.updates = 0;
    let moving = 0;
    for (const [id, { x, y }] of this.room.state.runners ?? []) {
      const was = this.seen.get(id) ?? { x, y };
      const metres = Math.hypot(x - was.x, y - was.y);
      moving += Number(metres >= 1);
      all.metres += metres;
      this.seen.set(id, { x, y });
    }
    all.moving = Math.min(all.moving, moving);
  }
}

const url = process.argv[2];
const [count, first, stride] = process.argv.slice(3).map(Number);
// The matchmaker's connections must not linger, or their bytes would be counted with the game's.
const client = new Client(url, { headers: { Connection: "close" } });
/** @type {Player[]} */
const players = [];
for (let n = first; n < count; n += stride) {
  players.push(new Player(await client.joinOrCreate("circles"), n / count));
}

function look() {
  const all = { connected: 0, updates: 0, moving: count, metres: 0 };
  for (const player of players) {
    player.look(all);
  }
  console.log(JSON.stringify(all));
}

look();
const lines = createInterface(process.stdin).on("close", () => process.exit());
lines.once("line", () => {
  lines.on("line", look);
  for (const player of players) {
    player.run();
  }
});

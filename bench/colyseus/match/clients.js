// The players of server.js. Once all have joined, and for each line of its input, it prints what they have seen
// since the last time, as a sight of measure.go.
//
//   node clients.js URL PLAYERS
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@colyseus/sdk";

const tickMs = 50;

/** @typedef {{ connected: number, updates: number, moving: number, metres: number }} Sight */

class Player {
  /** @type {Map<string, { x: number, y: number }>} */
  seen = new Map();
  updates = 0;

  /** @param {import("@colyseus/sdk").Room} room */
  constructor(room) {
    this.room = room;
    room.onStateChange(() => this.updates++);
  }

  /** @param {number} phase From 0 to 1. It gives each player its own moment in a tick and its own heading. */
  async run(phase) {
    /** @type {import("@colyseus/sdk").InputHandle<{ heading: number }>} */
    const input = this.room.input();
    for (let tick = Math.ceil(performance.now() / tickMs); ; tick++) {
      await sleep(Math.max((tick + phase) * tickMs - performance.now(), 0));
      input.data.heading = 2 * Math.PI * phase + (tick * tickMs) / 1000;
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

const [url, count] = [process.argv[2], Number(process.argv[3])];
// The matchmaker's connections must not linger, or their bytes would be counted with the game's.
const client = new Client(url, { headers: { Connection: "close" } });
/** @type {Player[]} */
const players = [];
for (let n = 0; n < count; n++) {
  const player = new Player(await client.joinOrCreate("circles"));
  players.push(player);
  player.run(n / count);
}

function look() {
  const all = { connected: 0, updates: 0, moving: count, metres: 0 };
  for (const player of players) {
    player.look(all);
  }
  console.log(JSON.stringify(all));
}

look();
createInterface(process.stdin).on("line", look).on("close", () => process.exit());

// The game of game.go as a Colyseus server. It prints its URL as JSON, and ends when its input does.
import { createServer } from "node:http";
import { defineRoom, defineServer, Room } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const tickRate = 20;
const speed = 5;

// Sixteen bits are the fewest that hold the field in centimetres, which is retick's precision.
const coordinate = () => t.quantized({ min: -327.68, max: 327.67 });
const Runner = schema({ x: coordinate(), y: coordinate() }, "Runner");
const State = schema({ runners: t.map(Runner) }, "State");
const Input = schema({ heading: t.angle() }, "Input");

// With no views, the room encodes one patch for all, which is its cheapest way. It sends 20 a second by default.
class Circles extends Room {
  state = new State();
  inputs = this.defineInput(Input);

  onCreate() {
    this.setFixedTimestep(({ dt }) => {
      this.state.runners.forEach((runner, id) => {
        for (const { heading } of this.inputs.get(id)) {
          runner.x += Math.cos(heading) * speed * dt;
          runner.y += Math.sin(heading) * speed * dt;
        }
      });
    }, tickRate);
  }

  /** @param {import("@colyseus/core").Client} client */
  onJoin(client) {
    const n = this.state.runners.size;
    this.state.runners.set(client.sessionId, new Runner({ x: (n % 32) * 4, y: Math.floor(n / 32) * 4 }));
  }
}

const http = createServer();
const server = defineServer({
  rooms: { circles: defineRoom(Circles) },
  transport: new WebSocketTransport({ server: http }),
  greet: false,
});
await server.listen(0, "127.0.0.1");
const { port } = /** @type {import("node:net").AddressInfo} */ (http.address());
console.log(JSON.stringify(`http://127.0.0.1:${port}`));
process.stdin.on("end", () => process.exit()).resume();

// Where the picture is taken from: the player's eyes, behind a followed player, or above the map.

import { $, setText } from './dom.js';
import { nameOf } from './players.js';
import { eyeHeight, isAlive } from './rules.js';
import { Pose, add, length, scale, vec, xyz } from './vector.js';

// zoom is the cotangent of half the vertical field of view, which is 60°. On a wide screen that is close
// to the 90° in which the server sends distant players.
export const zoom = Math.sqrt(3);

export class Camera {
  pose = new Pose([0, 2, 0]);
  zoom = zoom;
  // inside is the entity whose eyes these are, which is not drawn.
  inside;
  #game;
  #controls;
  #eye = 1.6;
  #following = 0;
  #chase = { yaw: 0, pitch: 0 };

  constructor(game, controls) {
    this.#game = game;
    this.#controls = controls;
    if (game.spectating) {
      for (const code of ['Mouse0', 'Space']) controls.on(code, () => this.#followNext());
    } else if (game.controlled) {
      // The middle of the map is more inviting than the nearest wall.
      const { X, Z } = game.controlled.Transform.Position;
      controls.yaw = Math.atan2(X, Z);
    }
  }

  #followNext() {
    const players = [...this.#game.having('Profile')].map(({ Profile }) => Profile.Player).sort((a, b) => a - b);
    this.#following = players.find((player) => player > this.#following) ?? 0;
    this.#game.follow(this.#following);
  }

  update(time) {
    const { controlled, followed, spectating } = this.#game;
    this.inside = controlled;
    this.zoom = zoom * Math.min((1.4 * innerWidth) / innerHeight, 1);
    if (controlled) this.#lookFrom(controlled, time.dt);
    else if (followed) this.#trail(followed, time.dt);
    else if (spectating) this.#circle(time.now);
    if (spectating) setText($('#watching b'), followed ? `Watching ${nameOf(this.#game, followed.owner)}` : 'Watching the whole arena');
  }

  // The view turns with the mouse at once, and does not wait for the next input.
  #lookFrom(me, dt) {
    this.#eye += ((isAlive(me) ? eyeHeight(me) : 0.35) - this.#eye) * ease(dt, 22);
    const { yaw, pitch } = this.#controls;
    this.pose = Pose.turned(add(vec(me.Transform.Position), [0, this.#eye, 0]), yaw, pitch);
  }

  #trail(fighter, dt) {
    const { Position, Yaw, Pitch } = fighter.Transform;
    const turn = Yaw - this.#chase.yaw;
    this.#chase.yaw += Math.atan2(Math.sin(turn), Math.cos(turn)) * ease(dt, 5);
    this.#chase.pitch += (Pitch - 0.22 - this.#chase.pitch) * ease(dt, 5);
    const head = Pose.turned(add(vec(Position), [0, 2.1, 0]), this.#chase.yaw, this.#chase.pitch);
    const boom = add(scale(head.back, 3.6), head.right, 0.6);
    const room = this.#game.ray(xyz(head.origin), xyz(boom))?.distance ?? Infinity;
    this.pose = Pose.turned(add(head.origin, boom, Math.min((room - 0.3) / length(boom), 1)), this.#chase.yaw, this.#chase.pitch);
  }

  #circle(now) {
    const reach = this.#game.level[0].Max.X;
    const yaw = this.#controls.yaw + now * 0.04;
    this.pose = Pose.turned([Math.sin(yaw) * reach * 0.8, reach * 0.36, Math.cos(yaw) * reach * 0.8], yaw, -0.52);
  }

  // project gives a point's place on the screen in pixels, or null if it is behind the camera.
  project(point) {
    const [x, y, z] = this.pose.local(point);
    const perMetre = (this.zoom * innerHeight) / 2 / -z;
    return z < -0.1 ? [innerWidth / 2 + x * perMetre, innerHeight / 2 - y * perMetre] : null;
  }
}

const ease = (dt, rate) => 1 - Math.exp(-rate * dt);

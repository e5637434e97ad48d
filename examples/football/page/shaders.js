// The look of each kind of surface. Colours come out multiplied by their alpha.

import { blue, goal, orange, teams } from './model.js';

// The most cars that cast a shadow.
export const shadows = 6;

const common = `#version 300 es
precision highp float;
uniform vec3 eye, at, cheerColor;
uniform float time, cheer;
const vec3 blue = vec3(${teams[blue].rgb}), orange = vec3(${teams[orange].rgb});
const float goalLine = float(${goal.line}), goalHeight = float(${goal.height});
`;

export const vertex = `${common}
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 color;
uniform vec3 axes[3];
uniform vec4 rotation;
uniform vec2 zoom;
uniform float size, pixelsHigh;
out vec3 own, world;
out vec4 paint;
void main() {
  own = position;
  paint = color;
  world = at + size * (position + 2. * cross(rotation.xyz, cross(rotation.xyz, position) + rotation.w * position));
  vec3 seen = (world - eye) * mat3(axes[0], axes[1], axes[2]);
  gl_Position = vec4(seen.xy * zoom, seen.z - 1., seen.z);
  gl_PointSize = color.a * zoom.y * pixelsHigh / seen.z;
}`;

const fragment = `${common}
in vec3 own, world;
in vec4 paint;
out vec4 result;

vec3 facing() { return normalize(cross(dFdx(world), dFdy(world))); }
float noise(vec2 p) { return fract(sin(dot(p, vec2(12.99, 78.23))) * 43758.5); }
// line is 1 within a half width of zero, and fades where that is less than a pixel.
float line(float x, float width) { float pixel = fwidth(x) + 1e-5; return clamp((width - abs(x)) / pixel + .5, 0., min(2. * width / pixel, 1.)); }
// homeColor is that of the team whose half this is, or of the one that is being cheered.
vec3 homeColor() { return mix(mix(blue, orange, smoothstep(-8., 8., world.x)), cheerColor, cheer); }

vec3 lit(vec3 color, vec3 normal, float gloss) {
  vec3 view = normalize(eye - world), lamp = normalize(vec3(.35, .85, .4));
  vec3 light = mix(vec3(.3, .4, .33), vec3(.62, .66, .78), .5 + .5 * normal.y) + .45 * max(dot(normal, lamp), 0.) + .15 * dot(normal, view);
  float shine = pow(max(dot(normal, normalize(lamp + view)), 0.), 40.) + .35 * pow(1. - max(dot(normal, view), 0.), 4.);
  return color * light + gloss * shine;
}
`;

// The vertex's number is how much it takes of the tint, or if negative, that it glows.
export const solid = `${fragment}
uniform vec3 tint;
void main() {
  result = vec4(paint.a < 0. ? paint.rgb : lit(paint.rgb * mix(vec3(1), tint, paint.a), facing(), .4), 1);
}`;

// The ball's 12 dark patches are at the corners of an icosahedron, and its 20 light ones at those of a dodecahedron.
export const ball = `${fragment}
void main() {
  vec3 p = abs(normalize(own)), five = vec3(0, .5257, .8507), six = vec3(0, .9342, .3568);
  float dark = .977 * max(dot(p, five), max(dot(p, five.yzx), dot(p, five.zxy)));
  vec4 near = vec4(dot(p, six), dot(p, six.yzx), dot(p, six.zxy), dot(p, vec3(.5774)));
  float most = max(max(near.x, near.y), max(near.z, near.w));
  vec4 others = near * vec4(lessThan(near, vec4(most)));
  others.xyz = max(others.xyz, near.xyz - 2. * six.z * p.zyx); // the neighbours that abs has folded away
  float seam = most - max(max(others.x, others.y), max(others.z, others.w));
  vec3 color = mix(vec3(1. - .45 * smoothstep(.014, .004, seam)), vec3(.1, .12, .17), smoothstep(-.003, .003, dark - most));
  result = vec4(lit(color, normalize(world - at), .3) + .08 * color, 1);
}`;

// Shadows fall straight down, so the ring shows where the ball is, and the spot in it how near the ground.
export const turf = `${fragment}
uniform vec4 ball, cars[${shadows}];
void main() {
  vec2 p = abs(world.xz), box = p - vec2(goalLine, 0);
  vec3 color = mix(vec3(.13, .42, .2), vec3(.17, .5, .24), smoothstep(-.03, .03, sin(world.x * 3.1416 / 6.)));
  color *= 1.08 - .3 * dot(p, p) / 2500. + .09 * (noise(floor(world.xz * 9.)) - .5) / (1. + 25. * length(fwidth(p)));
  float area = max(-box.x - 11., box.y - 14.);
  color = mix(color, homeColor() * .6, step(area, 0.) * .22 + step(0., box.x) * .4);
  color = mix(color, vec3(.92), .8 * max(max(line(p.x, .14), line(length(p) - 8., .14)), max(line(area, .14), line(box.x, .2))));
  if (facing().y < .999) {
    color = lit(mix(vec3(.2, .25, .32), homeColor() * .9, .15 + world.y / 7.) + .15 * line(fract(world.y + .5) - .5, .03), facing(), .08);
  }
  color = mix(color, homeColor() + .25, line(world.y - .12, .035));

  float away = distance(world.xz, ball.xz) / ball.w, height = ball.y - world.y - ball.w;
  float spot = 1. / (1. + .14 * max(height, 0.));
  color *= 1. - .55 * smoothstep(spot + .15, spot - .25, away) * step(-2. * ball.w, height);
  color = mix(color, vec3(1), .8 * line(away - 1.1, .05) * smoothstep(.1, .8, height));
  for (int i = 0; i < ${shadows}; i++) {
    vec2 to = world.xz - cars[i].xz;
    if (dot(to, to) > 9. || cars[i].y < world.y - 1.) continue;
    vec2 nose = vec2(cos(cars[i].w), sin(cars[i].w)), along = abs(vec2(dot(to, nose), dot(to, vec2(-nose.y, nose.x))));
    color *= 1. - .6 * smoothstep(.9, .2, length(max(along - vec2(1.1, .6), 0.))) / (1. + .2 * max(cars[i].y - world.y - 1., 0.));
  }
  result = vec4(color, 1);
}`;

// The walls and the ceiling are a net of hexagons, which lights up near the ball. The goals have a finer one.
export const net = `${fragment}
uniform vec4 ball;
void main() {
  vec3 n = abs(facing());
  float inGoal = step(goalLine + .01, abs(world.x));
  vec2 p = (n.y > .8 ? world.xz : n.x > .8 ? world.zy : world.xy) / (3. - 2. * inGoal), cell = vec2(1, 1.732);
  vec2 a = mod(p, cell) - cell / 2., b = mod(p - cell / 2., cell) - cell / 2., q = abs(dot(a, a) < dot(b, b) ? a : b);
  float pixel = length(fwidth(p)), cord = smoothstep(.012 + pixel, 0., .5 - max(q.x, dot(q, cell / 2.))) / (1. + 14. * pixel);
  float near = smoothstep(7., 2., distance(world, ball.xyz)), glass = (1. - step(.99, n.y)) * (.04 + .3 * smoothstep(8., 3., world.y));
  float alpha = mix(glass + cord * (.3 - .2 * n.y + .6 * near), .72 + .28 * cord, inGoal);
  alpha *= 1. - inGoal * step(goalHeight + 1., world.y); // the ceiling reaches out over the goals
  result = vec4(homeColor() * mix(1., .3 + cord, inGoal) * alpha, alpha);
}`;

// The vertex's colour is the place along and up the stand, in seats.
export const crowd = `${fragment}
void main() {
  vec2 seat = floor(paint.xy);
  float luck = noise(seat), hop = (.06 + .2 * cheer) * sin(time * 8. + 40. * luck);
  float fan = smoothstep(.42, .3, length(fract(paint.xy) - vec2(.5, .5 + hop))) * step(.12, luck);
  vec3 shirt = mix(homeColor(), vec3(.9, .85, .8), step(.72, luck)) * (.3 + .55 * noise(seat + 7.));
  vec3 color = mix(vec3(.05, .07, .11), shirt, fan * step(1., mod(seat.x, 22.)) * .75);
  color = mix(color, homeColor() * .17 + .06, smoothstep(.3, 1., length(fwidth(paint.xy))));
  result = vec4(color + fan * step(.997 - .02 * cheer, noise(seat + floor(time * 6.) * .37)), 1);
}`;

export const sky = `${fragment}
void main() {
  float height = normalize(own).y;
  result = vec4(height < 0. ? vec3(.04, .06, .09) : mix(vec3(.5, .3, .42), vec3(.03, .06, .17), pow(min(1.7 * height, 1.), .7)), 1);
}`;

// The vertex's number is the radius.
export const spark = `${fragment}
void main() {
  float glow = max(1. - 2. * length(gl_PointCoord - .5), 0.);
  result = vec4(paint.rgb, .8 * max(paint.r, paint.b)) * glow * glow;
}`;

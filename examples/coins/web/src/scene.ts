// The picture, which knows nothing of the game. three.js has retick's axes, so positions need no converting.

import * as three from 'three';

const renderer = new three.WebGLRenderer({ canvas: document.querySelector('canvas') ?? undefined, antialias: true });
const camera = new three.PerspectiveCamera(50);
camera.position.set(0, 19, 19);
camera.lookAt(0, -2, 0);

const paint = (color: string) => new three.MeshLambertMaterial({ color });
const sun = new three.DirectionalLight('white', 2);
sun.position.set(4, 10, 8);
const scene = new three.Scene().add(
  sun,
  new three.AmbientLight('white', 1.2),
  new three.Mesh(new three.BoxGeometry(21, 0.4, 21).translate(0, -0.21, 0), paint('#1d2747')),
  new three.GridHelper(20, 10, '#33406e', '#33406e'),
);
scene.background = new three.Color('#0a0d1a');

const coin = new three.CylinderGeometry(0.4, 0.4, 0.12).rotateX(Math.PI / 2);
const runner = new three.CapsuleGeometry(0.45, 0.4);
const [gold, white, green] = ['#ffc940', 'white', '#4fd6a3'].map(paint);

function add(mesh: three.Mesh): three.Mesh {
  scene.add(mesh);
  return mesh;
}

export const addCoin = () => add(new three.Mesh(coin, gold));
export const addRunner = (mine: boolean) => add(new three.Mesh(runner, mine ? white : green));

function fit() {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener('resize', fit);
fit();

export const draw = () => renderer.render(scene, camera);

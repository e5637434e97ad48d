// Package geom is the geometry of a game, computed so that every machine gets the same bits. A
// client that predicts with it agrees with its server on amd64, arm64 and WebAssembly alike.
//
//   - Positions and directions: [Vec3], [Vec2].
//   - Aiming: [Angle], [Direction], [Vec3.Angles].
//   - Free rotation: [Quat], [AxisAngle], [Angle.Yaw].
//   - Scalar math: [Mul], [Sqrt], [Sin], [Cos], [Atan2], [Exp], [Log], [Pow].
//   - Walls and floors: [Level], [NewBoxes], [NewMesh], [Box.Sweep].
//   - Hitboxes: [Sphere], [Capsule], [OrientedBox], [Shape.Sweep], [Shape.Gap].
//   - Chance that can be replayed: [NewRand].
//
// Units are metres. The axes are right-handed and Y is up. Yaw 0 looks along -Z, with +X to the
// right; positive yaw turns left, and positive pitch looks up.
//
// # The same bits everywhere
//
// On some processors Go fuses a*b+c into one instruction that rounds once, not twice, and the
// trigonometry of package math differs between targets. In predicted code, write Mul(a, b)+c or
// float32(a*b)+c, and take functions from here. Sums, differences and quotients are safe, except
// that a division by a constant power of two is compiled as a product. The bits of a NaN are not
// portable, but no argument makes a function of this package panic or run without bound.
package geom

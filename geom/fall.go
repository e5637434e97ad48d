package geom

// Fall is one stretch of a flight under gravity, which pulls along -Y: how far a body moves in some seconds, and its
// velocity at the end. The path is exact at any tick rate, and is the one that a weapon's projectiles take.
func Fall(velocity Vec3, gravity, seconds float32) (move, after Vec3) {
	after = velocity
	after.Y -= Mul(gravity, seconds)
	return velocity.Add(after).Scale(Mul(seconds, 0.5)), after
}

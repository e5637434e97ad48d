// Package rewind asks what a ray, a sweep or a sphere would have met in the recent past. It reads the
// history and never moves the live world.
//
// A [Clock] decides how far back a player may reach, an [Index] finds the bodies near a path at a
// render time, and [Shapes] tests them.
package rewind

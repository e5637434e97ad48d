// Package spatial finds the points near a place or a path. It is built anew every tick.
//
//   - Sort the points: [Grid.Build].
//   - Ask about a circle: [Grid.Around].
//   - Ask about a thick segment: [Grid.Along].
//
// A query ignores height and returns candidates: every point that qualifies, once, among others that
// the caller must test and reject. The order depends only on what was built and asked.
package spatial

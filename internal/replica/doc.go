// Package replica is the client's core. It takes datagrams and the time as arguments and hands datagrams to
// a callback, so the same code runs over a socket, in a browser and on a virtual clock. Package client is
// its public face.
//
// [Client.Frame] gives the order of a frame. A client has these parts:
//
//   - The connection shakes hands, reconnects, reads updates, and sends inputs and commands.
//   - The interpolator draws all entities between snapshots, a little in the past.
//   - The predictor samples the controls, runs a simulation ahead of the server, and rolls it back. Its overlay draws
//     the predicted components over the interpolator's.
//   - The links put attached entities and riders on their parents, and the cues see that each effect plays once.
//
// A core drives those parts. The snapshotCore does so as above. In the input-only modes, the lockstepCore runs the whole
// game on a timeline, and its presenter draws that.
package replica

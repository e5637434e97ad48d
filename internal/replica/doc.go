// Package replica is the client's core. It takes datagrams and the time as arguments and hands datagrams to
// a callback, so the same code runs over a socket, in a browser and on a virtual clock. Package client is
// its public face.
//
// [Client.Frame] gives the order of a frame. A client has three parts, none of which knows the others:
//
//   - The connection shakes hands, reconnects, reads updates, and sends inputs and commands.
//   - The predictor samples the controls, runs the player's own entity ahead of the server, and reconciles it.
//   - The interpolator draws all other entities between snapshots, a little in the past.
package replica

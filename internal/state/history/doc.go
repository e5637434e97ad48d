// Package history holds the recent states of entities, quantized, and answers "what was this entity
// like then?". On the server one History is the delta baseline for all clients and the past that
// shots are tested in. A client keeps the same Tracks and draws them with the same Sampler, so the
// server tests the very values that the client drew.
package history

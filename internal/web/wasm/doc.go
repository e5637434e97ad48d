// Package wasm builds a game's browser client with the Go toolchain, and caches it by the content of its
// source.
package wasm

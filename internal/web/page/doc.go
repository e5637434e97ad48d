// Package page serves what a browser downloads: a game's own files, retick.js, and the WebAssembly client,
// which it builds when it is first wanted.
package page

// Package bridge is the client as other languages see it: a [Client] takes and gives nothing but numbers and bytes. It uses only the
// core's own methods, so it knows nothing of how a game is synchronized. Package flat lays out the game's values, and retick.h in
// package native describes a frame.
//
// It has two front ends. That of retick.js is here, and only export_js.go needs a browser. That of C is package native.
package bridge

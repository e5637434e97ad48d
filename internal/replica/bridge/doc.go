// Package bridge puts the client's core behind retick.js. JavaScript owns the clock and the socket, and
// everything that crosses in each frame is one list of numbers, since each call across costs microseconds.
// Only export_js.go needs a browser.
package bridge

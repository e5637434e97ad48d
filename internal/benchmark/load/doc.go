// Package load measures a real server under real clients. The server runs in a child process, so that its
// CPU time and memory are its own.
package load

// Package polled is a loopback UDP socket that nothing waits on: its owner asks for what has come.
//
// A load generator needs that. With a goroutine reading each socket, every datagram wakes a thread, and on
// loopback the sender pays for the waking, which a server does not when its players are on other machines.
package polled

// Package netsim models one client's network link: delay, jitter, loss, duplication, reordering, outages, its rate
// and its largest datagram. It reads no clock, and a seed gives the same result on every platform.
package netsim

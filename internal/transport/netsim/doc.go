// Package netsim models one client's network link: delay, jitter, loss, duplication, reordering and
// outages. It reads no clock, and a seed gives the same result on every platform.
package netsim

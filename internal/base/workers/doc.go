// Package workers spreads one step of a tick over several cores.
package workers

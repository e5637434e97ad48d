// Package agones makes a server one of an Agones fleet. It watches the server from outside, on goroutines of its
// own, so a sidecar that is slow or gone holds up no tick.
package agones

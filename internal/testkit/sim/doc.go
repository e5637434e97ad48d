// Package sim runs the production session and clients, with the real handshake and sealed packets, over
// modelled links on a virtual clock. A seed reproduces a run exactly. The benchmarks and package
// servertest are built on it.
package sim

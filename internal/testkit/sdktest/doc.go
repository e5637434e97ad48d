// Package sdktest has only tests. They build games' C libraries and bindings as a user would, compile the C and the C# against them
// with warnings as errors, and play on real servers over loopback.
package sdktest

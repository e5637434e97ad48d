// Package flat lays a game's types out as C would, and copies values between that form and Go's. It is the form in which a value
// crosses to every other language. The [Catalog] is the one description of it, which both the running client and the generated
// bindings are made from.
//
// Numbers keep their Go size and are little-endian, a bool is a byte, an angle is a float32 of radians and an entity is a uint64.
// Whatever varies in size has room for its bound: a string, a list or a map is a uint32 count and then its items.
package flat

// Package native is the C library without its C: the handles, the connections behind them, and the codes of retick.h. Package capi
// only converts pointers and exports it, so this part builds and is tested with Go alone.
package native

import _ "embed" // for the header

// Header is retick.h.
//
//go:embed retick.h
var Header []byte

// Version is RETICK_VERSION.
const Version = 1

// Package sloppy holds a mistake that go vet would refuse anywhere but in testdata.
package sloppy

// Unquoted lacks the quotes around its tag's value.
type Unquoted struct {
	X int8 `net:max=1`
}

package game

import "fmt"

// A Mistake is an error in how a game uses the engine. It is raised as a panic, which New, or else the
// session, turns back into an error.
type Mistake struct{ error }

// Unwrap returns the cause.
func (m Mistake) Unwrap() error { return m.error }

// Fail raises a Mistake.
func Fail(format string, args ...any) { panic(Mistake{fmt.Errorf(format, args...)}) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(Mistake{err})
	}
	return v
}

package settings

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/alecthomas/kong"
)

// The errors of this file go on from a setting's name, as in "tick-rate must be…".

// add parses a value, or an item of a list, into the flag.
func (one *setting) add(text string) error {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return errors.New(`has a control character; put a Windows path in single quotes, as in 'C:\retick'`)
	}
	if err := one.parse(one.tidy(strings.TrimSpace(text))); err != nil {
		return one.misfit(text, err)
	}
	return one.check()
}

func (one *setting) parse(value any) error {
	return one.flag.Parse(kong.ScanFromTokens(kong.Token{Type: kong.FlagValueToken, Value: value}), one.flag.Target)
}

func (one *setting) isDuration() bool {
	return one.flag.Target.Type() == reflect.TypeFor[time.Duration]()
}

// paddedNumber matches 020, which Go would read as octal, and 20.0. It leaves out 1.000, which may be a thousand.
var paddedNumber = regexp.MustCompile(`^([+-]?)0*(\d+)(?:\.00?)?$`)

// tidy rewrites the spellings that can mean only one thing.
func (one *setting) tidy(text string) string {
	lower := strings.ToLower(text)
	switch {
	case one.isDuration():
		return strings.Join(strings.Fields(lower), "")
	case one.flag.Target.CanInt():
		return paddedNumber.ReplaceAllString(text, "$1$2")
	case one.flag.IsBool() && (lower == "on" || lower == "off"):
		return strconv.FormatBool(lower == "on")
	case one.flag.Enum != "":
		return lower
	}
	return text
}

func (one *setting) misfit(text string, cause error) error {
	switch {
	case one.secret():
		return errors.New("cannot be read")
	case one.isDuration():
		return fmt.Errorf(`must be a time with its unit, such as "30s" or "200ms", not %q`, clip(text))
	case one.flag.Target.Type() == reflect.TypeFor[int]():
		return fmt.Errorf("must be a whole number, not %q", clip(text))
	case one.flag.IsBool():
		return fmt.Errorf("must be true or false, not %q", clip(text))
	}
	return fmt.Errorf("cannot be read: %w", errors.Unwrap(cause)) // without kong's name for the flag
}

// check holds the flag's value against its tags.
func (one *setting) check() error {
	value := reflect.Indirect(one.flag.Target)
	switch {
	case one.secret() && value.Len() == 0:
		return errors.New("is empty; give it a value, or leave it out to run without")
	case one.flag.Enum != "" && !slices.Contains(one.flag.EnumSlice(), value.String()):
		best, _ := nearest(value.String(), one.flag.EnumSlice())
		return fmt.Errorf("must be one of %s, not %q; the nearest is %s", strings.Join(one.flag.EnumSlice(), ", "), clip(value.String()), best)
	case one.flag.Tag.Has("range"):
		return one.checkRange(value)
	}
	return nil
}

func (one *setting) checkRange(value reflect.Value) error {
	low, high, _ := strings.Cut(one.flag.Tag.Get("range"), "..")
	var best string
	switch {
	case value.Int() < bound(low):
		best = low
	case value.Int() > bound(high):
		best = high
	default:
		return nil
	}
	return fmt.Errorf("must be from %s to %s, not %v; the nearest is %s", low, high, value, best)
}

// bound reads one end of a range tag.
func bound(text string) int64 {
	if length, err := time.ParseDuration(text); err == nil {
		return int64(length)
	}
	number, _ := strconv.ParseInt(text, 10, 64)
	return number
}

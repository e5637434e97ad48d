package schema

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/retick/retick/geom"
)

// meantForNet reports whether a tag in which reflection finds no key "net" is a slip for one. Left alone,
// it would be ignored, and an input would lose its range without a word.
func meantForNet(tag reflect.StructTag) bool {
	if tag != "" && !strings.Contains(string(tag), `:"`) {
		return true
	}
	for i, part := range strings.Split(strings.ToLower(string(tag)), `"`) {
		if quoted := i%2 == 1; !quoted && strings.Trim(part, " ,;:=") == "net" {
			return true
		}
	}
	return false
}

func (f *Field) applyTag(tag string, t reflect.Type) error {
	if mended := punctuate(tag); mended != strings.ReplaceAll(tag, " ", "") {
		return fmt.Errorf("a tag has commas between its options and = before a value; write it as net:%q", mended)
	}
	for option := range strings.SplitSeq(tag, ",") {
		key, value, _ := strings.Cut(option, "=")
		if err := f.applyOption(strings.TrimSpace(key), strings.TrimSpace(value), t); err != nil {
			return err
		}
	}
	if strings.Contains(tag, "min") && !strings.Contains(tag, "max") {
		return errors.New(`min needs a max beside it, as in net:"min=-1,max=1"`)
	}
	return nil
}

// punctuate mends the separators that other libraries' tags have, and drops spaces.
func punctuate(tag string) string {
	options := strings.Split(strings.NewReplacer(";", ",", ":", "=").Replace(tag), ",")
	for i, option := range options {
		options[i] = strings.NewReplacer(",=,", "=", ",=", "=", "=,", "=").Replace(strings.Join(strings.Fields(option), ","))
	}
	return strings.Join(options, ",")
}

func (f *Field) applyOption(key, value string, t reflect.Type) (err error) {
	switch key {
	case "step":
		if f.Step, err = parseNumber(key, value); err == nil && f.Step <= 0 {
			err = errors.New(`step must be above zero, as in net:"step=0.01"`)
		}
		return err
	case "min":
		f.hasMin = true
		f.Min, err = parseNumber(key, value)
		return err
	case "max":
		f.Max, err = parseNumber(key, value)
		return err
	case "inner":
		f.inner, err = parseNumber(key, value)
		return err
	case "trigger":
		return f.applyTrigger(value)
	case "":
	case "last":
		f.Merge = ""
	case "snap":
		f.Snap = true
	case "private":
		f.private = true
	case "release":
		f.released = true
	case string(Sum), string(Or), string(Aim):
		f.Merge = Merge(key)
	case string(Position), string(Velocity), string(Acceleration), string(Spin), string(Yaw), string(Rotation):
		f.Role = Role(key)
		err = checkRole(f.Role, t)
	default:
		return fmt.Errorf("unknown tag option %q; the options are step, min, max, inner, snap, position, velocity, "+
			"acceleration, spin, yaw, rotation, last, sum, or, aim, trigger, private, release and -", key)
	}
	if value != "" {
		return fmt.Errorf("the tag option %q takes no value; remove =%s", key, value)
	}
	return err
}

func (f *Field) applyTrigger(mask string) error {
	f.Merge, f.Trigger = Or, math.MaxUint32
	if mask == "" {
		return nil
	}
	bits, err := strconv.ParseUint(mask, 0, 32)
	if err != nil || bits == 0 {
		return fmt.Errorf(`trigger=%s is no mask of buttons; write it as net:"trigger=0x30"`, mask)
	}
	f.Trigger = uint32(bits)
	return nil
}

func parseNumber(key, value string) (float64, error) {
	v, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf(`%s=%s is not a number; write it as net:"%s=1"`, key, value, key)
	}
	return v, nil
}

func checkRole(role Role, t reflect.Type) error {
	fits, want := t == reflect.TypeFor[geom.Vec3]() || t == reflect.TypeFor[geom.Vec2](), "geom.Vec3 or geom.Vec2"
	switch role {
	case Yaw:
		fits, want = t == reflect.TypeFor[geom.Angle](), "geom.Angle"
	case Rotation:
		fits, want = t == reflect.TypeFor[geom.Quat](), "geom.Quat"
	case Spin:
		fits, want = t == reflect.TypeFor[geom.Vec3](), "geom.Vec3"
	}
	if !fits {
		return fmt.Errorf("%s needs a %s, not a %v; change the field's type, or remove the option", role, want, t)
	}
	return nil
}

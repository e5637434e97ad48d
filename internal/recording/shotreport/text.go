package shotreport

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// The most characters of a user's text that are shown.
const (
	maxName    = 24
	maxRefusal = 120
)

// printable shortens a user's text, and replaces what could break a line, steer a terminal or turn
// the writing direction. What is left is also legal in XML.
func printable(text string, limit int) string {
	var kept []rune
	for _, c := range text {
		if len(kept) == limit {
			kept[limit-1] = '…'
			break
		}
		if !strconv.IsPrint(c) {
			c = '\uFFFD'
		}
		kept = append(kept, c)
	}
	return string(kept)
}

// named quotes a name unless it is one plain word, so that it cannot pass for the sentence around it.
func named(name string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	name = printable(name, maxName)
	if name != "" && strings.Trim(name, plain) == "" {
		return name
	}
	return strconv.Quote(name)
}

// decimal writes a number with at most that many places.
func decimal(v float64, places int) string {
	return strconv.FormatFloat(rounded(v, places), 'f', -1, 64)
}

// rounded also makes a number finite, which both JSON and SVG insist on.
func rounded(v float64, places int) float64 {
	const largest = 1e15
	scale := math.Pow10(places)
	v = math.Round(min(max(v, -largest), largest)*scale) / scale
	if math.IsNaN(v) || v == 0 {
		return 0
	}
	return v
}

// length writes metres in the unit, and to the precision, that suits their size.
func length(metres float32) string {
	switch m := float64(metres); {
	case m > 0 && m < 0.001:
		return "under 1 mm"
	case m > 0 && m < 0.0095:
		return decimal(m*1000, 0) + " mm"
	case m > 0 && m < 0.995:
		return decimal(m*100, 0) + " cm"
	case m < 10:
		return decimal(m, 2) + " m"
	default:
		return decimal(m, 1) + " m"
	}
}

// span writes milliseconds in the unit that suits their size.
func span(ms float64) string {
	switch size := math.Abs(ms); {
	case size < 10:
		return decimal(ms, 1) + " ms"
	case size < 10_000:
		return decimal(ms, 0) + " ms"
	default:
		return decimal(ms/1000, 1) + " s"
	}
}

// millis is a float so that the difference of two times cannot overflow.
func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

package netsys

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Printable makes a player's text fit to pass on to others. It keeps ordinary text in any script, with the joiners
// and spaces that scripts and emoji need, and drops control characters, line breaks and whatever changes the direction
// of text. It cuts to a number of bytes between two characters as a reader sees them, and leaves nothing blank at
// either end. The result is still text, and never safe as markup.
func Printable(text string, maxBytes int) string {
	rest := strings.TrimLeftFunc(strings.Map(keepPrintable, text), isBlank)
	// end follows the last grapheme that can be seen.
	kept, end := rest, 0
	for size, state := 0, -1; rest != ""; {
		var grapheme string
		grapheme, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if size += len(grapheme); size > maxBytes {
			break
		}
		if strings.TrimLeftFunc(grapheme, isBlank) != "" {
			end = size
		}
	}
	return kept[:end]
}

// spelling is the invisible characters that ordinary text is spelled with: the Mongolian vowel separator, the word
// break of Thai and Khmer, the two joiners, and the tags in the flags of regions.
var spelling = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x180E, Hi: 0x180E, Stride: 1}, {Lo: 0x200B, Hi: 0x200D, Stride: 1}},
	R32: []unicode.Range32{{Lo: 0xE0020, Hi: 0xE007F, Stride: 1}},
}

// keepPrintable lets through what Go's tables do not know yet, such as this year's emoji.
func keepPrintable(r rune) rune {
	invisible := unicode.Is(unicode.Cf, r) && !unicode.In(r, spelling, unicode.Prepended_Concatenation_Mark)
	if invisible || unicode.In(r, unicode.Cc, unicode.Co, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point) {
		return -1
	}
	return r
}

func isBlank(r rune) bool { return unicode.In(r, unicode.Zs, spelling) }

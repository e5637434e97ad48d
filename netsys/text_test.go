package netsys_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/netsys"
)

func TestPrintableKeepsWholePrintableCharacters(t *testing.T) {
	for text, want := range map[string]string{
		"Ada":              "Ada",
		"\x00 \n A\u202eb": "Ab",
		"abcdeéf":          "abcde",
		"abcde fg":         "abcde",
		"a\xff":            "a\ufffd",
		"\t\r\n":           "",
	} {
		assert.Equal(t, want, netsys.Printable(text, 6), "%q", text)
	}
}

func TestPrintableKeepsOrdinaryTextInAnyScript(t *testing.T) {
	for name, text := range map[string]string{
		"Japanese, with its own space":  "佐藤\u3000花子",
		"Persian, with a non-joiner":    "می\u200cروم",
		"Malayalam, ending in a joiner": "അവന്\u200d",
		"Thai, with a word break":       "สวัสดี\u200bครับ",
		"French, with a no-break space": "Salut\u00a0!",
		"a joined emoji":                "👩\u200d🔧",
		"the flag of Wales":             "🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",
		"an emoji of Unicode 16":        "\U0001FAE9",
	} {
		assert.Equal(t, text, netsys.Printable(text, 64), name)
	}
}

func TestPrintableCutsOnlyBetweenGraphemes(t *testing.T) {
	for text, want := range map[string]string{
		"abc👩\u200d🔧":    "abc",
		"abcdefge\u0301": "abcdefg",
		"a🇳🇴":            "a",
		"🇳🇴🇸🇪":           "🇳🇴",
	} {
		assert.Equal(t, want, netsys.Printable(text, 8), "%+q", text)
	}
}

func TestPrintableDropsWhatControlsOrCannotBeSeen(t *testing.T) {
	for text, want := range map[string]string{
		"a\u202eb\u2066c\u200fd\u061ce": "abcde",
		"a\u2028b\u0085c\x1bd\ufeffe":   "abcde",
		"\u3000\u200d a \u200b\u3000":   "a",
		"\u200d\u200c\U000E0061":        "",
	} {
		assert.Equal(t, want, netsys.Printable(text, 64), "%+q", text)
	}
}

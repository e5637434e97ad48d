package settings

import (
	"math"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// slip is the most edits that still look like a slip of the finger.
	slip = 2
	// longestEcho bounds, in bytes, what is compared and what a message repeats.
	longestEcho = 60
)

// nearest returns the choice that the fewest edits lead to. One that holds the whole word, as max-players holds
// players, counts as just beyond a slip at worst.
func nearest(word string, choices []string) (best string, distance int) {
	word, distance = fold(clip(word)), math.MaxInt
	for _, choice := range choices {
		edits := levenshtein.ComputeDistance(word, fold(choice))
		if strings.Contains(fold(choice), word) || strings.Contains(word, fold(choice)) {
			edits = min(edits, slip+1)
		}
		if edits < distance {
			best, distance = choice, edits
		}
	}
	return best, distance
}

func clip(text string) string {
	if len(text) > longestEcho {
		return strings.ToValidUTF8(text[:longestEcho], "") + "…"
	}
	return text
}

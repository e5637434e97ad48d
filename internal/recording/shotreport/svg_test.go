package shotreport_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// picture draws a record, checks that it is well-formed and inert, and returns its visible words.
func picture(t require.TestingT, scenery shots.Scenery, r shots.Record) (svg, words string) {
	var out bytes.Buffer
	require.NoError(t, shotreport.SVG(&out, scenery, &r))
	svg = out.String()
	var texts []string
	var inside string
	for decoder := xml.NewDecoder(&out); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return svg, strings.Join(texts, " ")
		}
		require.NoError(t, err)
		switch token := token.(type) {
		case xml.StartElement:
			inside = token.Name.Local
			requireInert(t, token)
		case xml.EndElement:
			inside = ""
		case xml.CharData:
			if inside == "text" {
				texts = append(texts, string(token))
			}
		}
	}
}

func requireInert(t require.TestingT, element xml.StartElement) {
	require.Contains(t, []string{"svg", "title", "desc", "rect", "circle", "path", "text"}, element.Name.Local)
	for _, attribute := range element.Attr {
		for _, banned := range []string{"NaN", "Inf", "url(", "href"} {
			require.NotContains(t, attribute.Name.Local+attribute.Value, banned)
		}
	}
}

func TestPictureCarriesTheWholeReason(t *testing.T) {
	for _, s := range samples() {
		_, words := picture(t, firingRange(), s.record)
		assert.Contains(t, words, s.reason, s.name)
	}
}

func TestTimelineNamesEachMomentAndTheClamp(t *testing.T) {
	_, words := picture(t, firingRange(), with(headShot(), func(r *shots.Record) { r.Clamp, r.Requested = rewind.TooOld, 9600*ms }))
	assert.Contains(t, words, "clamped: too old, by 270 ms Requested −400 ms Snapshots ticks 492 and 494 Used −130 ms Arrival −12 ms Applied 0")
}

func TestPictureIsTheSameWhicheverWayTheShotFaces(t *testing.T) {
	scenery := shots.Scenery{Shapes: firingRange().Shapes}
	east, _ := picture(t, scenery, fire(ray(vec(0, 1, 20), vec(1, 1, 20)), runner(vec(16, 0, 20.5), vec(0, 0, 1))))
	south, _ := picture(t, scenery, fire(ray(vec(0, 1, 20), vec(0, 1, 21)), runner(vec(-0.5, 0, 36), vec(-1, 0, 0))))
	assert.Equal(t, east, south)
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = "</text><script>&\x00\xff]]>"
	_, words := picture(t, firingRange(), with(headShot(), func(r *shots.Record) {
		r.Account, r.Weapon, r.Hit.Part, r.Clamp = markup, markup, markup, markup
	}))
	assert.Equal(t, 4, strings.Count(words, "</text><script>&\uFFFD\uFFFD]]>"))
}

func TestLongNamesAndDenseLevelsKeepThePictureSmall(t *testing.T) {
	var boxes []geom.Box
	for i := range 20_000 {
		boxes = append(boxes, geom.BoxAround(vec(float32(i%200)/5, 0, float32(i/200)/10-5), vec(0.1, 0.1, 0.05)))
	}
	long := strings.Repeat("W", 1<<20)
	svg, _ := picture(t, shots.Scenery{Shapes: firingRange().Shapes, Cover: shots.CoverOf(geom.NewBoxes(boxes...))},
		with(headShot(), func(r *shots.Record) { r.Account, r.Weapon, r.Hit.Part = long, long, long }))
	assert.Less(t, len(svg), 200_000)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestFailedWriteIsReported(t *testing.T) {
	r := headShot()
	assert.ErrorIs(t, shotreport.SVG(fullDisk{}, firingRange(), &r), io.ErrShortWrite)
}

package shotreport

import (
	"fmt"
	"math"

	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
)

const (
	rowHeight      = 22
	timelineRows   = 5
	timelineHeight = captionHeight + timelineRows*rowHeight + 28
	// The rows' words have a column of their own, so that equal times cannot collide.
	wordsWidth = 330
)

// A timeline shows a record's moments, in milliseconds from the tick that applied it.
type timeline struct {
	*canvas
	scene *scene
	at    dot
	width float64
	// first and last are the ends of the axis, and period is the length of a tick, or 0 if unknown.
	first, last, period float64
}

func (s *scene) drawTimeline(c *canvas, at dot, width float64) {
	t := timeline{canvas: c, scene: s, at: at.plus(0, captionHeight), width: width}
	if s.Tick > 0 && s.Applied > 0 {
		t.period = millis(s.Applied) / float64(s.Tick)
	}
	requested, used, arrival := -s.age()-s.shift(), -s.age(), millis(s.Arrival)-millis(s.Applied)
	t.fit(requested, used, arrival, t.tick(s.RenderTime.From), t.tick(s.RenderTime.To))

	c.text(at.plus(0, 18), "Timeline, from the tick that applied the shot", titleStyle)
	t.drawAxis()
	t.drawClamp(requested, used)
	t.drawMoment(0, "Requested", requested, inkColor)
	t.drawSnapshots(1)
	t.line(t.place(2, used), t.place(2, 0), `stroke="`+pastColor+`" stroke-opacity=".3" stroke-width="6"`)
	t.drawMoment(2, "Used", used, pastColor)
	t.drawMoment(3, "Arrival", arrival, inkColor)
	t.drawMoment(4, "Applied", 0, presentColor)
}

// fit leaves off a requested time so far away that it would squeeze the others together.
func (t *timeline) fit(requested float64, others ...float64) {
	t.first = -20
	for _, ms := range others {
		t.first, t.last = min(t.first, ms), max(t.last, ms)
	}
	if room := 4 * (t.last - t.first); requested > t.first-room && requested < t.last+room {
		t.first, t.last = min(t.first, requested), max(t.last, requested)
	}
	margin := (t.last - t.first) / 12
	t.first, t.last = t.first-margin, t.last+margin
}

func (t *timeline) tick(tick history.Tick) float64 {
	return (float64(tick) - float64(t.scene.Tick)) * t.period
}

func (t *timeline) place(row, ms float64) dot {
	const inset = 10
	fraction := min(max((ms-t.first)/(t.last-t.first), 0), 1)
	return t.at.plus(wordsWidth+inset+fraction*(t.width-wordsWidth-2*inset), (row+0.5)*rowHeight)
}

func (t *timeline) drawAxis() {
	t.rect(t.at.plus(wordsWidth, 0), t.width-wordsWidth, timelineRows*rowHeight, 0, panelStyle)
	spacing := roundBelow((t.last - t.first) / 3.2)
	for i := range 10 {
		if ms := (math.Ceil(t.first/spacing) + float64(i)) * spacing; ms <= t.last {
			t.line(t.place(-0.5, ms), t.place(timelineRows-0.3, ms), ruleStyle)
			t.text(t.place(timelineRows+0.3, ms), signed(ms), labelStyle+centred)
		}
	}
}

func (t *timeline) drawWords(row float64, name, value string) {
	baseline := t.at.plus(0, (row+0.5)*rowHeight+4)
	t.text(baseline, name, `font-size="12" `+filled(inkColor))
	t.text(baseline.plus(80, 0), printable(value, 38), labelStyle)
}

func (t *timeline) drawMoment(row float64, name string, ms float64, color string) {
	value := signed(ms)
	if ms < t.first || ms > t.last {
		value += ", off the scale"
	}
	t.drawWords(row, name, value)
	t.circle(t.place(row, ms), 5, filled(color))
}

// drawClamp leads from the time requested to the time used.
func (t *timeline) drawClamp(requested, used float64) {
	if clamp := t.scene.Clamp; clamp != rewind.NotClamped {
		data := "M" + t.place(0, requested).String() + "L" + t.place(0, used).String() + "L" + t.place(2, used).String()
		t.path(data, `fill="none" stroke="`+clampColor+`" stroke-width="2.5" stroke-linejoin="round"`)
		words := "clamped: " + printable(string(clamp), 12)
		if shift := t.scene.shift(); shift != 0 {
			words += ", by " + span(math.Abs(shift))
		}
		t.text(t.at.plus(t.width, -8), words, `font-size="12" font-weight="bold" `+filled(clampColor)+toTheLeft)
	}
}

func (t *timeline) drawSnapshots(row float64) {
	view := t.scene.RenderTime
	t.drawWords(row, "Snapshots", snapshotWords(view))
	if t.period == 0 {
		return
	}
	from, to := t.place(row, t.tick(view.From)), t.place(row, t.tick(view.To))
	t.line(from, to, `stroke="`+pastColor+`"`)
	if view.From == view.To {
		t.line(from, t.place(row, -t.scene.age()), `stroke="`+pastColor+`" stroke-dasharray="3 3"`)
	}
	for _, at := range []dot{from, to} {
		t.path("M"+at.plus(0, -5).String()+"l5 5l-5 5l-5 -5Z", filled(paperColor)+` stroke="`+pastColor+`" stroke-width="1.5"`)
	}
}

func snapshotWords(v history.RenderTime) string {
	words := fmt.Sprintf("ticks %d and %d", v.From, v.To)
	switch {
	case v.From != v.To:
	case v.At == v.From.Instant():
		words = fmt.Sprintf("tick %d", v.From)
	default:
		words = fmt.Sprintf("reckoned from tick %d", v.From)
	}
	if v.FadeWeight > 0 {
		words += fmt.Sprintf(", fading %d", v.Fade)
	}
	return words
}

func signed(ms float64) string {
	switch ms = rounded(ms, 1); {
	case ms < 0:
		return "−" + span(-ms)
	case ms > 0:
		return "+" + span(ms)
	}
	return "0"
}

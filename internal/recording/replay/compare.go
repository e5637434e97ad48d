package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/stream"
)

// A Divergence is the first place where a simulation left its recording.
type Divergence struct {
	Tick history.Tick `json:"tick"`
	// Entity is empty if an event differs; Component then names the event's type.
	Entity string `json:"entity"`
	// Component is empty if the entity exists on one side only, and Field if the component does.
	Component string `json:"component"`
	Field     string `json:"field"`
	Recorded  string `json:"recorded"`
	Simulated string `json:"simulated"`
}

// compare looks only at what changed on either side, since all else was equal a tick ago.
func (c *comparison) compare(frame *stream.Frame) *Divergence {
	simulated, now := c.game.History(), frame.Tick
	c.changed.Reset(max(len(simulated.Alive()), len(c.recorded.Alive())))
	simulated.AddChanged(c.changed, now-1, now)
	c.recorded.AddChanged(c.changed, now-1, now)
	for index := range c.changed.All() {
		was, is := side{c.recorded, index}.read(), side{simulated, index}.read()
		c.absorb(int32(is.entity.Index()), int32(is.entity.Generation()))
		c.absorb(is.words...)
		for _, blob := range is.blobs {
			c.absorb(int32(crc32.ChecksumIEEE(blob)))
		}
		if d := differ(was, is); d != nil {
			d.Tick, d.Entity = now, max(was.entity, is.entity).String()
			return d
		}
	}
	if was, is := frame.Level, c.game.State().Level.Level; was != is {
		return &Divergence{Tick: now, Component: "(level)", Recorded: c.spellLevel(was), Simulated: c.spellLevel(is)}
	}
	for _, p := range c.game.State().Players {
		c.absorb(p.Motion().Exact...)
	}
	return c.compareEvents(frame)
}

func (c *comparison) spellLevel(l wire.Level) string {
	levels := &c.game.Rules().Levels
	return fmt.Sprintf("%q after %d changes, with %q announced", levels.Name(l.Current), l.Switches, levels.Name(l.Next-1))
}

type side struct {
	history *history.History
	index   uint32
}

type state struct {
	entity ecs.Entity
	layout *schema.Layout
	words  []int32
	// blobs has one for each part of a layout with any bulk.
	blobs [][]byte
}

func (s side) read() state {
	if !s.history.Alive().Has(s.index) {
		return state{}
	}
	newest := s.history.Track(s.index).Newest()
	layout := s.history.Schema.Layout(newest.LayoutID())
	read := state{entity: ecs.Entity(store.MakeEntity(s.index, newest.Generation())), layout: layout, words: newest.Words()[:len(layout.Words)]}
	for i := 0; i < len(layout.Parts) && layout.Bulk != 0; i++ {
		blob := s.history.Blobs.Newest(history.BlobKey{Entity: read.entity, Component: layout.Parts[i].Component}).Blob
		read.blobs = append(read.blobs, cmp.Or(blob, &schema.Blob{}).Bytes)
	}
	return read
}

func differ(was, is state) *Divergence {
	if was.entity != is.entity {
		return &Divergence{Recorded: was.entity.String(), Simulated: is.entity.String()}
	}
	if was.entity == 0 || was.layout.Mask == is.layout.Mask && slices.Equal(was.words, is.words) && slices.EqualFunc(was.blobs, is.blobs, bytes.Equal) {
		return nil
	}
	presence := map[bool]string{true: "present", false: "absent"}
	for _, part := range slices.Concat(was.layout.Parts, is.layout.Parts) {
		if had, has := was.layout.Mask.Has(part.Component), is.layout.Mask.Has(part.Component); had != has {
			return &Divergence{Component: part.Name, Recorded: presence[had], Simulated: presence[has]}
		}
	}
	for i, part := range is.layout.Parts {
		if d := differIn(part.Type, part.Of(was.words), part.Of(is.words)); d != nil {
			return d
		}
		if part.IsBulk() && (!bytes.Equal(was.blobs[i], is.blobs[i]) || *part.Version(was.words) != *part.Version(is.words)) {
			return differInBulk(part.Type, was.blobs[i], is.blobs[i])
		}
	}
	word := 0
	for was.words[word] == is.words[word] {
		word++
	}
	return &Divergence{
		Component: "(engine)", Field: [schema.EngineWords]string{"teleports", "owner", "team", "launch"}[word],
		Recorded: fmt.Sprint(was.words[word]), Simulated: fmt.Sprint(is.words[word]),
	}
}

func differIn(t *schema.Type, was, is []int32) *Divergence {
	for i := range t.Fields {
		if a, b := t.FieldWords(i, was), t.FieldWords(i, is); !slices.Equal(a, b) {
			return &Divergence{Component: t.Name, Field: t.Fields[i].Name, Recorded: t.Fields[i].Format(a), Simulated: t.Fields[i].Format(b)}
		}
	}
	return nil
}

func differInBulk(t *schema.Type, was, is []byte) *Divergence {
	next, stop := iter.Pull2(t.Leaves(is))
	defer stop()
	for path, recorded := range t.Leaves(was) {
		switch other, simulated, _ := next(); {
		case other != path: // the keys of a map
			return &Divergence{Component: t.Name, Field: path, Recorded: "present", Simulated: "in its place, " + other}
		case simulated != recorded:
			return &Divergence{Component: t.Name, Field: path, Recorded: recorded, Simulated: simulated}
		}
	}
	return &Divergence{Component: t.Name, Field: "(bulk)", Recorded: "another version", Simulated: "the same values"}
}

func (c *comparison) compareEvents(frame *stream.Frame) *Divergence {
	events := c.game.State().Events.All
	for i := range max(len(events), len(frame.Events)) {
		var was, is stream.Event
		if i < len(frame.Events) {
			was = frame.Events[i]
		}
		if i < len(events) {
			is = stream.Event{To: events[i].To, About: events[i].About, Message: c.game.State().Events.Message(events[i])}
		}
		if was.To != is.To || was.About != is.About || !bytes.Equal(was.Message, is.Message) {
			d := differInEvents(c.game.Schema(), was, is)
			d.Tick = frame.Tick
			return d
		}
	}
	return nil
}

func differInEvents(s *schema.Schema, was, is stream.Event) *Divergence {
	read := func(e stream.Event) (t *schema.Type, words []int32, summary string) {
		kind, _, words, ok := game.ReadEvent(s, e.Message, 0, nil)
		if !ok {
			return nil, nil, "no event"
		}
		return s.Events[kind], words, fmt.Sprintf("%s to player %d", s.Events[kind].Name, e.To)
	}
	oldType, oldWords, old := read(was)
	newType, newWords, now := read(is)
	if oldType != nil && oldType == newType {
		if oldType.IsBulk() && !slices.Equal(oldWords, newWords) {
			return differInBulk(oldType, schema.PackedBytes(oldWords), schema.PackedBytes(newWords))
		}
		if d := differIn(oldType, oldWords, newWords); d != nil {
			return d
		}
	}
	return &Divergence{Component: "(events)", Recorded: old, Simulated: now}
}

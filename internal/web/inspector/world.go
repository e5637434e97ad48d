package inspector

import (
	"fmt"
	"math"
	"strconv"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/stream"
)

// A world is the newest state of each entity, by index.
type world struct {
	schema   *schema.Schema
	entities []entity
	level    int
}

// An entity with no layout is an empty index.
type entity struct {
	generation uint32
	layout     *schema.Layout
	words      []int32
	// blobs is by component.
	blobs map[int]*schema.Blob
}

func (w *world) apply(f *stream.Frame) {
	if w.level = f.Level.Current; f.Key {
		for i := range w.entities {
			w.entities[i].layout = nil
		}
	}
	for _, from := range f.Entities {
		if missing := int(from.Index) + 1 - len(w.entities); missing > 0 {
			w.entities = append(w.entities, make([]entity, missing)...)
		}
		e := &w.entities[from.Index]
		e.generation, e.layout, e.words = from.Generation, nil, append(e.words[:0], from.Words...)
		if from.Generation != 0 {
			e.layout, _ = w.schema.LayoutOf(from.Mask)
		}
	}
	for _, b := range f.Blobs {
		if e := w.find(b.Key.Entity); e != nil {
			if e.blobs == nil {
				e.blobs = map[int]*schema.Blob{}
			}
			e.blobs[b.Key.Component] = b.Blob
		}
	}
}

// find returns nil unless that very entity exists, and not a later one at its index.
func (w *world) find(id ecs.Entity) *entity {
	if int(id.Index()) >= len(w.entities) {
		return nil
	}
	if e := &w.entities[id.Index()]; e.layout != nil && e.generation == id.Generation() {
		return e
	}
	return nil
}

// placed can be asked of nil.
func (e *entity) placed() bool { return e != nil && e.layout.Position.Len > 0 }

func (e *entity) position() geom.Vec3 { return e.layout.Position.Vector(e.words) }

// parent is that of a stock Attachment, which is known by its shape as a Solid is, or zero.
func (e *entity) parent() ecs.Entity {
	for i := range e.layout.Parts {
		part := &e.layout.Parts[i]
		if part.Name == "Attachment" && len(part.Fields) > 0 && part.Fields[0].Name == "Parent" && part.Fields[0].Kind == schema.Entity {
			return ecs.Entity(store.MakeEntity(uint32(e.words[part.Start]), uint32(e.words[part.Start+1])))
		}
	}
	return 0
}

// solidHalf is the half size of a stock Solid. A recording has no Go types, so it is known by its shape.
func (e *entity) solidHalf() (half geom.Vec3, ok bool) {
	for i := range e.layout.Parts {
		part := &e.layout.Parts[i]
		if part.Name == "Solid" && len(part.Fields) == 3 && len(part.Words) == 3 && part.Fields[0].Kind == schema.Float {
			slot := schema.Slot{Len: 3, Word: part.Start, Step: part.Fields[0].Step}
			return slot.Vector(e.words), true
		}
	}
	return geom.Vec3{}, false
}

// sharedInput is the name of the engine's component that holds the input of an entity's driver.
const sharedInput = "(input)"

func componentName(t *schema.Type) string {
	if t.Name == sharedInput {
		return "input"
	}
	return clip(t.Name, maxName)
}

// detail is an entity spelled out.
type detail struct {
	ID         string      `json:"id"`
	Owner      int32       `json:"owner"`
	Team       int32       `json:"team"`
	Components []component `json:"components"`
	// Omitted counts the fields beyond the limit.
	Omitted int `json:"omitted"`
}

type component struct {
	Name     string          `json:"name"`
	Audience schema.Audience `json:"audience"`
	Fields   [][2]string     `json:"fields"`
}

const (
	maxFields = 512
	// maxBulkFields leaves room for the components after a long list.
	maxBulkFields = 128
	maxValue      = 400
)

func (w *world) detail(id ecs.Entity) *detail {
	e := w.find(id)
	if e == nil {
		return nil
	}
	d := &detail{
		ID: id.String(), Owner: e.words[schema.OwnerWord], Team: e.words[schema.TeamWord], Components: []component{},
	}
	room := maxFields
	for _, part := range e.layout.Parts {
		c, shown := component{Name: componentName(part.Type), Audience: part.Audience, Fields: [][2]string{}}, min(len(part.Fields), room)
		for i := range shown {
			field := &part.Fields[i]
			c.Fields = append(c.Fields, [2]string{clip(field.Name, maxName), clip(spell(field, part.FieldWords(i, part.Of(e.words))), maxValue)})
		}
		room, d.Omitted = room-shown, d.Omitted+len(part.Fields)-shown
		if blob := e.blobs[part.Component]; blob != nil && part.IsBulk() {
			room -= c.addBulk(part.Type, blob, min(room, maxBulkFields))
		}
		d.Components = append(d.Components, c)
	}
	return d
}

// addBulk adds the first fields of a bulk, and returns how many.
func (c *component) addBulk(t *schema.Type, blob *schema.Blob, most int) (added int) {
	for path, value := range t.Leaves(blob.Bytes) {
		if added >= most {
			c.Fields = append(c.Fields, [2]string{"…", fmt.Sprintf("%d bytes in all", len(blob.Bytes))})
			break
		}
		c.Fields, added = append(c.Fields, [2]string{clip(path, maxName), clip(value, maxValue)}), added+1
	}
	return added
}

// spell leaves out the decimals that a step such as 1/1024 brings, beyond those that tell two values apart.
func spell(f *schema.Field, words []int32) string {
	if f.Kind != schema.Float || f.Step < 1e-4 {
		return f.Format(words)
	}
	return strconv.FormatFloat(math.Round(float64(words[0])*f.Step*1e4)/1e4, 'g', 10, 64)
}

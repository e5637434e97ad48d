package bridge

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/flat"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/transport/link"
)

// The kinds of error, for errors.Is. Any other is a value that cannot be sent, or the core's.
var (
	ErrWrongType   = errors.New("wrong type")
	ErrShortBuffer = errors.New("short buffer")
	ErrNotFound    = errors.New("not found")
)

// A Client is the flat interface to one core. Until play has begun, only Frame may be called.
type Client struct {
	core    *replica.Client
	catalog *flat.Catalog
	// values has a Go value for each type that has needed one.
	values map[*schema.Type]schema.Value
	told   told
	awake  []ecs.Entity
	out    buffer
}

// New takes a core at any stage of connecting.
func New(core *replica.Client) *Client {
	return &Client{core: core, values: map[*schema.Type]schema.Value{}}
}

// Catalog has the game's types.
func (c *Client) Catalog() *flat.Catalog {
	if c.catalog == nil {
		c.catalog = flat.NewCatalog(c.core.Game().Schema())
	}
	return c.catalog
}

func (c *Client) valueOf(t *schema.Type) schema.Value {
	if c.values[t] == nil {
		c.values[t] = reflect.New(t.Go).UnsafePointer()
	}
	return c.values[t]
}

// find returns the type with an id, if it has the role and values of that size.
func (c *Client) find(id int, role flat.Role, size int) (*flat.Type, error) {
	types := c.Catalog().Types
	if id < 0 || id >= len(types) {
		return nil, fmt.Errorf("%w: the game has no type %d; name one of its %ss with a constant from the bindings", ErrWrongType, id, role)
	}
	switch t := types[id]; {
	case t.Role != role:
		return nil, fmt.Errorf("%w: type %d is the %s %s; name one of the game's %ss", ErrWrongType, id, t.Role, t.Schema.Name, role)
	case size < t.Size:
		return nil, fmt.Errorf("%w: a value of %s takes %d bytes, and not %d", ErrShortBuffer, t.Schema.Name, t.Size, size)
	case size > t.Size:
		return nil, fmt.Errorf("%w: a value of %s takes %d bytes, so one of %d is something else", ErrWrongType, t.Schema.Name, t.Size, size)
	default:
		return t, nil
	}
}

func (c *Client) read(id int, role flat.Role, in []byte) (index int, value schema.Value, err error) {
	t, err := c.find(id, role, len(in))
	if err != nil {
		return 0, nil, err
	}
	value = c.valueOf(t.Schema)
	if err := t.Read(value, in); err != nil {
		return 0, nil, fmt.Errorf("%s%w", t.Schema.Name, err)
	}
	return t.Index, value, nil
}

// SetInput takes a value of one of the game's inputs.
func (c *Client) SetInput(id int, in []byte) error {
	index, value, err := c.read(id, flat.Input, in)
	if err == nil {
		c.core.SetInput(index, value)
	}
	return err
}

// SendCommand queues a value of one of the game's commands.
func (c *Client) SendCommand(id int, in []byte) error {
	index, value, err := c.read(id, flat.Command, in)
	if err != nil {
		return err
	}
	return c.core.SendCommand(index, value)
}

// Follow asks for a spectator to be sent the surroundings of a player, or with zero everything.
func (c *Client) Follow(player wire.PlayerID) { c.core.Follow(player) }

// SetLoading says whether the server should wait with the level that is announced.
func (c *Client) SetLoading(loading bool) { c.core.SetLoading(loading) }

// Get writes one component of an entity.
func (c *Client) Get(e ecs.Entity, id int, out []byte) error {
	t, err := c.find(id, flat.Component, len(out))
	if err != nil {
		return err
	}
	g := c.core.Game()
	value := g.State().World.Pointer(store.Entity(e), g.Rules().Components[t.Index])
	if value == nil {
		return ErrNotFound // it is no mistake to ask, so this allocates nothing
	}
	clear(out)
	t.Write(out, value)
	return nil
}

// Query counts the entities that have a component. If there is room for all, it writes their ids, and their values of that size
// unless values is nil.
func (c *Client) Query(id, size int, entities []ecs.Entity, values []byte) (count int, err error) {
	t, err := c.find(id, flat.Component, size)
	if err != nil {
		return 0, err
	}
	g := c.core.Game()
	stored, tables := g.Rules().Components[t.Index], g.State().World.Tables()
	for _, table := range tables {
		if table.Has(stored) {
			count += table.Len()
		}
	}
	if count > len(entities) {
		return count, fmt.Errorf("%w: %d entities have %s, and there is room for %d", ErrShortBuffer, count, t.Schema.Name, len(entities))
	}
	for _, table := range tables {
		for row := 0; row < table.Len() && table.Has(stored); row++ {
			entities[0], entities = ecs.Entity(table.Entities()[row]), entities[1:]
			if values != nil {
				clear(values[:size])
				t.Write(values[:size], table.Pointer(stored, row))
				values = values[size:]
			}
		}
	}
	return count, nil
}

// Explain gives a word for programs and a sentence for people, on why a client could not join or is closed.
func Explain(err error) (reason, detail string) {
	if refusal, ok := errors.AsType[link.Refusal](err); ok {
		return refusal.Reason.String(), refusal.Detail
	}
	if errors.Is(err, replica.ErrNoAnswer) {
		return "unreachable", err.Error()
	}
	return link.Failed.String(), err.Error()
}

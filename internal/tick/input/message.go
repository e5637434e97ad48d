package input

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// maxPosted bounds the messages that wait for one tick.
const maxPosted = 256

// ErrBusy is why Post fails when that many are waiting.
var ErrBusy = errors.New("the session has too many messages waiting; post again after a tick")

// A Mailbox holds messages from outside until the next tick.
type Mailbox struct {
	types    []*schema.Type
	mu       sync.Mutex
	messages []game.Message
}

// Pack makes a message of a value whose type the game declared as one.
func (m *Mailbox) Pack(value any) (game.Message, error) {
	index := game.Find(m.types, reflect.TypeOf(value))
	if index < 0 {
		return game.Message{}, fmt.Errorf("%T is not a message of this game; declare it with netsys.NewMessage, and post it by value", value)
	}
	addressable := reflect.New(m.types[index].Go)
	addressable.Elem().Set(reflect.ValueOf(value))
	words, err := game.Pack(nil, m.types[index], addressable.UnsafePointer())
	return game.Message{Type: index, Words: words}, err
}

// Post hands a message to the next tick.
func (m *Mailbox) Post(message game.Message) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.messages) == maxPosted {
		return ErrBusy
	}
	m.messages = append(m.messages, message)
	return nil
}

// swap returns the messages, and takes the last tick's list for the next ones.
func (m *Mailbox) swap(old []game.Message) (messages []game.Message) {
	clear(old)
	m.mu.Lock()
	defer m.mu.Unlock()
	messages, m.messages = m.messages, old[:0]
	return messages
}

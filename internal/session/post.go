package session

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/retick/retick/internal/game"
)

// maxPosted bounds the messages that wait for one tick.
const maxPosted = 256

// Why Post can fail, beside a value that the game did not declare or that is out of range.
var (
	ErrBusy  = errors.New("the session has too many messages waiting; post again after a tick")
	ErrEnded = errors.New("the session has ended")
)

// postbox holds messages from outside until the next tick.
type postbox struct {
	mu       sync.Mutex
	messages []game.Message
}

// Post hands the next tick a value of a type that the game declared as a message. Any goroutine may call it.
func (s *Session) Post(value any) error {
	types := s.game.Schema().Messages
	index := game.Find(types, reflect.TypeOf(value))
	if index < 0 {
		return fmt.Errorf("%T is not a message of this game; declare it with netsys.NewMessage, and post it by value", value)
	}
	addressable := reflect.New(types[index].Go)
	addressable.Elem().Set(reflect.ValueOf(value))
	words := make([]int32, len(types[index].Words))
	if err := game.Pack(types[index], addressable.UnsafePointer(), words); err != nil {
		return err
	}
	if s.hasEnded() {
		return ErrEnded
	}
	s.postbox.mu.Lock()
	defer s.postbox.mu.Unlock()
	if len(s.postbox.messages) == maxPosted {
		return ErrBusy
	}
	s.postbox.messages = append(s.postbox.messages, game.Message{Type: index, Words: words})
	return nil
}

func (s *Session) gatherMessages() {
	clear(s.turn.Messages)
	s.postbox.mu.Lock()
	defer s.postbox.mu.Unlock()
	s.turn.Messages, s.postbox.messages = s.postbox.messages, s.turn.Messages[:0]
}

package fleet

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/cluster/relay"
	"github.com/retick/retick/internal/transport/link"
)

// A letter is a question to a session's owner, or the reply. Each server issues its own tickets, so guests need
// no shared key, and the owner alone decides whether there is a player slot.
type letter struct {
	Kind string `json:"kind"`
	// ID is the question's, and From the sender's.
	ID   string `json:"id"`
	From string `json:"from"`

	// A question about a stream has only the session's name in Guest.
	Guest extension.Guest `json:"guest,omitzero"`
	Start bool            `json:"start,omitempty"`

	// A reply has one of these. Again sends the asker back to the directory.
	Invitation *extension.Invitation `json:"invitation,omitempty"`
	Source     *relay.Source         `json:"source,omitempty"`
	Refusal    *link.Refusal         `json:"refusal,omitempty"`
	Again      bool                  `json:"again,omitempty"`
	// URL is the sender's HTTP.
	URL string `json:"url,omitempty"`
}

// The kinds of letter.
const (
	inviteKind = "invite"
	watchKind  = "watch"
	renewKind  = "renew"
	replyKind  = "reply"
)

const (
	maxLetter = 8 << 10
	// maxAnswering bounds the questions in hand. One beyond that is dropped, and asked again.
	maxAnswering = 256
)

// errDeaf means that nobody listens at a server's inbox: it has died, or is about to subscribe again.
var errDeaf = fmt.Errorf("%w: the owner does not listen", errAgain)

type questions struct {
	answering chan struct{}

	mu      sync.Mutex
	waiting map[string]chan letter
}

func (q *questions) await(id string) (replies <-chan letter, done func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting[id] = make(chan letter, 1)
	return q.waiting[id], func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.waiting, id)
	}
}

// deliver drops a reply that is late or repeated.
func (q *questions) deliver(reply letter) {
	q.mu.Lock()
	defer q.mu.Unlock()
	select {
	case q.waiting[reply.ID] <- reply:
	default:
	}
}

func (f *Fleet) post(ctx context.Context, to string, l letter) error {
	l.From = f.id
	text, _ := json.Marshal(l) // it holds nothing that can fail
	if len(text) > maxLetter {
		return link.Refusal{Reason: link.Failed, Detail: "the request's host or origin is too long to pass on"}
	}
	switch listeners, err := f.redis.Publish(ctx, f.prefix+"inbox:"+to, text).Result(); {
	case err != nil:
		return f.outage(ctx, err)
	case listeners == 0:
		return errDeaf
	}
	return nil
}

func (f *Fleet) ask(ctx context.Context, owner string, question letter) (letter, error) {
	question.ID = rand.Text()
	replies, done := f.questions.await(question.ID)
	defer done()
	if err := f.post(ctx, owner, question); err != nil {
		return letter{}, err
	}
	select {
	case reply := <-replies:
		if reply.Refusal != nil {
			return letter{}, *reply.Refusal
		} else if !reply.Again {
			return reply, nil
		}
	case <-time.After(f.config.lease / 4):
	case <-ctx.Done():
	}
	return letter{}, errAgain
}

func (f *Fleet) malformedReply() error {
	f.metrics.malformed.Inc()
	return link.Refusal{Reason: link.Failed, Detail: "the server that has the session gave an answer that cannot be read"}
}

// receive takes each message of the inbox, and never waits.
func (f *Fleet) receive(message string) {
	var l letter
	sound := len(message) <= maxLetter && json.Unmarshal([]byte(message), &l) == nil && l.ID != "" && l.From != ""
	switch {
	case sound && l.Kind == replyKind:
		f.questions.deliver(l)
	case sound && (l.Kind == inviteKind || l.Kind == watchKind || l.Kind == renewKind) && extension.Routed(l.Guest.Session):
		select {
		case f.questions.answering <- struct{}{}:
			f.workers.Go(func() {
				defer func() { <-f.questions.answering }()
				f.answer(l)
			})
		default:
		}
	default:
		f.metrics.malformed.Inc()
	}
}

func (f *Fleet) answer(question letter) {
	ctx, cancel := context.WithTimeout(f.running, f.config.lease)
	defer cancel()
	// The guest knows another machine's name. Only if both are on Redis's own is that likely to be this one's too.
	if own := f.redis.ownHost(); !net.ParseIP(own).IsLoopback() || question.Guest.Host == "" {
		question.Guest.Host = own
	}
	reply, err := f.consider(ctx, question)
	if why, refused := errors.AsType[link.Refusal](err); refused {
		reply.Refusal = &why
	} else if errors.Is(err, errAgain) || errors.Is(err, errOutage) || ctx.Err() != nil {
		reply.Again = true
	} else if err != nil {
		reply.Refusal = &link.Refusal{Reason: link.Failed, Detail: "the game met an error; the log of the session's server has the cause"}
	}
	// Other guests may be sent to this URL, so it owes nothing to this one's word.
	reply.Kind, reply.ID, reply.URL = replyKind, question.ID, f.host.URL(f.redis.ownHost())
	_ = f.post(ctx, question.From, reply) // whoever still waits asks again
}

func (f *Fleet) consider(ctx context.Context, question letter) (reply letter, err error) {
	name := question.Guest.Session
	if question.Kind != renewKind {
		if err := f.welcome(ctx, name, question.Start && f.config.Guests); err != nil {
			return reply, err
		}
	}
	if question.Kind == inviteKind {
		reply.Invitation, err = f.host.Invite(ctx, question.Guest)
		return reply, err
	}
	source, err := f.host.Broadcast(ctx, name, question.Kind == renewKind)
	return letter{Source: &source}, err
}

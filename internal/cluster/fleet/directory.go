package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/transport/link"
)

var (
	// errAgain means that the directory is about to change: an owner has gone, or has yet to write itself back.
	errAgain = errors.New("ask the directory again")
	// errOutage means that Redis cannot be asked.
	errOutage = errors.New("the directory cannot be reached")
)

func cutOff() link.Refusal {
	return link.Refusal{Reason: link.Failed, Detail: "this server cannot reach the rest of its fleet just now"}
}

// Join gets a player a ticket from the session's owner.
func (f *Fleet) Join(ctx context.Context, guest extension.Guest) (*extension.Invitation, error) {
	reply, err := f.route(ctx, letter{Kind: inviteKind, Guest: guest, Start: true})
	if err == nil && reply.Invitation == nil {
		return nil, f.malformedReply()
	}
	return reply.Invitation, err
}

// route puts a question to the owner of its session.
func (f *Fleet) route(ctx context.Context, question letter) (reply letter, err error) {
	name := question.Guest.Session
	err = f.persist(ctx, func(ctx context.Context) (err error) {
		reply, err = f.tryRoute(ctx, question)
		return err
	})
	switch url, seen := f.names.lastSighting(name); {
	case err == nil:
		f.names.sight(name, reply.URL)
	case errors.Is(err, extension.ErrHere):
		f.names.forget(name)
	case !errors.Is(err, errOutage):
	case !question.Start:
		err = cutOff()
	case seen:
		err = extension.Elsewhere(url)
	default:
		err = extension.ErrHere
	}
	return reply, err
}

// persist tries for long enough that a dead owner's lease runs out, and not so long that a client gives up.
func (f *Fleet) persist(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, f.config.lease*3/2)
	defer cancel()
	for {
		if err := try(ctx); !errors.Is(err, errAgain) {
			return err
		}
		if !pause(ctx, f.config.lease/50) {
			return link.Refusal{Reason: link.TimedOut, Detail: "the server that has the session does not answer"}
		}
	}
}

func (f *Fleet) tryRoute(ctx context.Context, question letter) (letter, error) {
	name := question.Guest.Session
	if f.host.Hosts(name) && !f.names.isDisputed(name) {
		return letter{}, extension.ErrHere
	}
	state, owner, err := f.locate(ctx, name, question.Start)
	switch {
	case err != nil:
		return letter{}, err
	case state == unowned && question.Start:
		// No server said that it had room. This one may have some by now, and else says why not.
		err := f.take(ctx, name, func() error { return f.host.Reserve(name) })
		if errors.Is(err, extension.ErrTaken) {
			return letter{}, errAgain
		}
		return letter{}, cmp.Or(err, extension.ErrHere)
	case state == unowned:
		return letter{}, link.Refusal{Reason: link.NoSession, Detail: fmt.Sprintf("no server of the fleet has the session %q", name)}
	case owner == f.id:
		return letter{}, cmp.Or(f.welcome(ctx, name, question.Start), extension.ErrHere)
	}
	reply, err := f.ask(ctx, owner, question)
	if errors.Is(err, errDeaf) && state == placed {
		_ = f.run(ctx, withdrawScript, name, owner).Err() // or else the lease runs out
	}
	return reply, err
}

func (f *Fleet) locate(ctx context.Context, name string, start bool) (state, owner string, err error) {
	if !f.up.Load() {
		return "", "", errOutage
	}
	answer, err := f.run(ctx, locateScript, name, start).StringSlice()
	switch {
	case err != nil || len(answer) != 2:
		return "", "", f.outage(ctx, err)
	case answer[0] == unsettled:
		f.hurry()
		return "", "", errAgain
	}
	return answer[0], answer[1], nil
}

// outage leaves it to the heartbeat to declare one, since a name may then get a second session. It does not blame
// Redis for a caller that has given up.
func (f *Fleet) outage(ctx context.Context, err error) error {
	if deadline, bounded := ctx.Deadline(); ctx.Err() != nil || bounded && !time.Now().Before(deadline) {
		return errAgain
	}
	if err != nil {
		f.failed(err)
	}
	if f.up.Load() {
		return errAgain
	}
	return errOutage
}

// welcome makes sure that a session which the directory has placed here is running.
func (f *Fleet) welcome(ctx context.Context, name string, start bool) error {
	switch {
	case f.host.Hosts(name) && start:
		return f.host.Reserve(name) // which also keeps it from ending as idle
	case f.host.Hosts(name):
		return nil
	case !start:
		return errAgain // it has just ended, and the next heartbeat says so
	}
	err := f.take(ctx, name, func() error { return f.host.Reserve(name) })
	if err != nil && !errors.Is(err, errOutage) {
		// The server has filled up or begun to drain. Its heartbeat gives the name back, and it goes to another.
		f.hurry()
		return errAgain
	}
	return err
}

// Take starts a session here, unless another server owns the name. In an outage it cannot know, and starts it.
func (f *Fleet) Take(ctx context.Context, name string, start func() error) error {
	err := f.persist(ctx, func(ctx context.Context) error { return f.take(ctx, name, start) })
	if errors.Is(err, errOutage) {
		return start()
	}
	return err
}

func (f *Fleet) take(ctx context.Context, name string, start func() error) error {
	if !f.up.Load() {
		return errOutage
	}
	f.names.turn.RLock()
	defer f.names.turn.RUnlock()
	switch state, err := f.run(ctx, takeScript, name).Text(); {
	case err != nil:
		return f.outage(ctx, err)
	case state == owned:
		return extension.ErrTaken
	case state != placed:
		f.hurry()
		return errAgain
	}
	f.names.hold(name)
	return start()
}

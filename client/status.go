package client

import (
	"errors"
	"time"

	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/transport/link"
)

// Status is the state of a client's connection.
type Status uint8

// The states.
const (
	// Connecting lasts until the first snapshot has come and the server's clock is found.
	Connecting = Status(replica.Connecting)
	// Playing is the normal state.
	Playing = Status(replica.Playing)
	// Lost is "connection lost": no update has come for as long as dead reckoning goes. The world stands
	// still and inputs are ignored. The client reconnects by itself while the server keeps its player slot.
	Lost = Status(replica.Lost)
	// Closed is final. Err says why.
	Closed = Status(replica.Closed)
)

// String is the state in a word.
func (s Status) String() string {
	return [...]string{"connecting", "playing", "lost", "closed", "unknown"}[min(s, Closed+1)]
}

// Status is the state of the connection.
func (c *Client) Status() Status { return Status(c.core().Status()) }

// Err says why the client is closed: a [*Refusal] if that is the server's word. It is nil while the client
// is open, and after Close.
func (c *Client) Err() error { return publicError(c.core().Err()) }

// Reason is why a server would not have a client, or not any longer.
type Reason uint8

// The reasons.
const (
	// Outdated means that the protocol, the game's version, its schema or its level's mesh differs from the server's.
	Outdated = Reason(link.Outdated)
	// Full means that the session has no free player slot.
	Full = Reason(link.Full)
	// Draining means that the server is shutting down.
	Draining = Reason(link.Draining)
	// Kicked means that the game or the operator removed the player.
	Kicked = Reason(link.Kicked)
	// Expired means that the token is too old.
	Expired = Reason(link.Expired)
	// NoSession means that the token's session does not exist.
	NoSession = Reason(link.NoSession)
	// Replaced means that the same account has connected from elsewhere.
	Replaced = Reason(link.Replaced)
	// Ended means that the session is over.
	Ended = Reason(link.Ended)
	// Failed means that the server met an error.
	Failed = Reason(link.Failed)
	// TooSlow means that the client left too many events unacknowledged, or could not keep up with an input-only mode.
	TooSlow = Reason(link.TooSlow)
	// TimedOut means that the link was down for longer than the server keeps a player slot.
	TimedOut = Reason(link.TimedOut)
)

// String is the reason in a word or two.
func (r Reason) String() string { return link.Reason(r).String() }

// A Refusal is an error with a Reason. Find it with errors.As.
type Refusal struct {
	Reason Reason
	// Detail is for people. It comes from the server, so show it as text.
	Detail string
}

// Error is the reason and the detail.
func (r *Refusal) Error() string {
	return link.Refusal{Reason: link.Reason(r.Reason), Detail: r.Detail}.Error()
}

func publicError(err error) error {
	if refusal, ok := errors.AsType[link.Refusal](err); ok {
		return &Refusal{Reason(refusal.Reason), refusal.Detail}
	}
	return err
}

// Stats describes a client's link and buffers. The counts run from its start.
type Stats struct {
	// RTT is the round trip, and Jitter the mean deviation of a snapshot's arrival.
	RTT, Jitter time.Duration
	// LossDown and LossUp are shares of packets, from 0 to 1, over the last several seconds.
	LossDown, LossUp float64
	// BytesDown and BytesUp leave out the IP and UDP headers.
	BytesDown, BytesUp     uint64
	PacketsDown, PacketsUp uint64
	// Snapshots counts those accepted, and FullSnapshots how often the server had to start over.
	Snapshots, FullSnapshots uint64
	// ChecksumMismatches counts rebuilt states that differed from the server's, or in an input-only mode desyncs. Each is repaired.
	// DroppedPackets were malformed, forged or duplicates.
	ChecksumMismatches, DroppedPackets uint64
	// Reconnects counts new connections to the same player slot, and Resyncs the jumps of the render clock.
	Reconnects, Resyncs uint64
	// Corrections counts the predicted positions that were off by over 0.001; see [Client.Corrections]. An unexplained
	// one had no push, teleport, solid entity or lost input as its cause, which points to a step that is
	// not deterministic. With shared prediction any other player can be the cause, so none counts as unexplained.
	Corrections, UnexplainedCorrections uint64
	// ViewDelay is how far other entities are drawn behind the snapshot that is arriving now.
	ViewDelay time.Duration
	// BufferDepth is the number of snapshots ahead of the render time, and BufferSpan the time that they cover.
	BufferDepth int
	BufferSpan  time.Duration
	// InputSlack is how early the last input reached the server; it is negative if it was late.
	InputSlack time.Duration
	// PendingInputs is the number of inputs that the server has yet to confirm.
	PendingInputs int
	// PredictedEntities is how many of the server's entities are predicted, and Rollbacks counts the replays of them.
	PredictedEntities int
	Rollbacks         uint64
	// InputDelay is how long an input waits before the client applies it; see netsys.Sync.
	InputDelay time.Duration
	// RateLimit is the bits a second, with IP and UDP headers, to which the server is holding this client's updates. It is
	// zero while all that is due can be sent.
	RateLimit int
	// DatagramLimit is the size to which the server keeps them because larger ones vanish, or zero.
	DatagramLimit int
	// These are for the input-only modes; see netsys.SyncMode. StalledFrames counts the frames in which the game stood still for
	// the network, and LateInputs the player's inputs that missed their tick and were replaced.
	StalledFrames, LateInputs uint64
}

// Stats returns the present figures.
func (c *Client) Stats() Stats { return Stats(c.core().Stats()) }

package replica

import "time"

// Stats describes a client's link and buffers. client.Stats explains the fields.
type Stats struct {
	RTT, Jitter                         time.Duration
	LossDown, LossUp                    float64
	BytesDown, BytesUp                  uint64
	PacketsDown, PacketsUp              uint64
	Snapshots, FullSnapshots            uint64
	ChecksumMismatches, DroppedPackets  uint64
	Reconnects, Resyncs                 uint64
	Corrections, UnexplainedCorrections uint64
	ViewDelay                           time.Duration
	BufferDepth                         int
	BufferSpan                          time.Duration
	InputSlack                          time.Duration
	PendingInputs                       int
	PredictedEntities                   int
	Rollbacks                           uint64
	InputDelay                          time.Duration
	RateLimit, DatagramLimit            int
	StalledFrames, LateInputs           uint64
}

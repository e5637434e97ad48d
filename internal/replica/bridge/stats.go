package bridge

// A Stat is one figure of client.Stats, with a time in milliseconds.
type Stat struct {
	Name  string
	Value float64
}

// StatCount is the number of figures.
const StatCount = 28

// Stats has the order of retick_stats, so a new figure goes at the end.
func (c *Client) Stats() [StatCount]Stat {
	s := c.core.Stats()
	return [...]Stat{
		{"rtt", millis(s.RTT)}, {"jitter", millis(s.Jitter)}, {"lossDown", s.LossDown}, {"lossUp", s.LossUp},
		{"bytesDown", float64(s.BytesDown)}, {"bytesUp", float64(s.BytesUp)},
		{"packetsDown", float64(s.PacketsDown)}, {"packetsUp", float64(s.PacketsUp)},
		{"snapshots", float64(s.Snapshots)}, {"fullSnapshots", float64(s.FullSnapshots)},
		{"checksumMismatches", float64(s.ChecksumMismatches)}, {"droppedPackets", float64(s.DroppedPackets)},
		{"reconnects", float64(s.Reconnects)}, {"resyncs", float64(s.Resyncs)},
		{"corrections", float64(s.Corrections)}, {"unexplainedCorrections", float64(s.UnexplainedCorrections)},
		{"viewDelay", millis(s.ViewDelay)}, {"bufferDepth", float64(s.BufferDepth)}, {"bufferSpan", millis(s.BufferSpan)},
		{"inputSlack", millis(s.InputSlack)}, {"pendingInputs", float64(s.PendingInputs)},
		{"predictedEntities", float64(s.PredictedEntities)}, {"rollbacks", float64(s.Rollbacks)}, {"inputDelay", millis(s.InputDelay)},
		{"rateLimit", float64(s.RateLimit)}, {"datagramLimit", float64(s.DatagramLimit)},
		{"stalledFrames", float64(s.StalledFrames)}, {"lateInputs", float64(s.LateInputs)},
	}
}

package cli

import (
	"fmt"
	"time"

	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/tick/congestion"
)

// botsReport is how the bots fared. Counts are totals, and rates are means per player.
type botsReport struct {
	Players        int     `json:"players"`
	ConnectedAtEnd int     `json:"connected_at_end"`
	Seconds        float64 `json:"duration_s"`
	Reconnects     uint64  `json:"reconnects"`
	// RejoinedAsNew counts the bots that lost their player and came back as another.
	RejoinedAsNew int `json:"rejoined_as_new"`
	// Snapshots and UpdatesPerS are of those that clients accepted.
	Snapshots   uint64  `json:"snapshots"`
	UpdatesPerS float64 `json:"updates_per_s"`
	// These three are of what reached the sockets, before any simulated loss.
	UpdatesSentPerS float64         `json:"updates_sent_per_s"`
	DownBytesPerS   float64         `json:"down_bytes_per_s"`
	DatagramBytes   measure.Summary `json:"datagram_bytes"`
	benchmark.QueueReport

	ViewDelayMS measure.Summary `json:"view_delay_ms"`
	Corrections uint64          `json:"corrections"`
	// ChecksumMismatches includes those during the join, since none is ever expected.
	ChecksumMismatches uint64 `json:"checksum_mismatches"`

	Spectators         int    `json:"spectators"`
	SpectatorsAtEnd    int    `json:"spectators_connected_at_end"`
	SpectatorSnapshots uint64 `json:"spectator_snapshots"`
	// SpectatorDelayMS is nil without players, since only they know the live clock.
	SpectatorDelayMS *measure.Summary `json:"spectator_delay_ms,omitempty"`
}

func (t *trial) report(played time.Duration) botsReport {
	r := botsReport{Seconds: played.Seconds()}
	var viewDelay, spectatorDelay, datagrams measure.Series
	var updatesSent uint64
	var queue benchmark.QueueMeter
	for _, m := range t.meters {
		queue.Merge(&m.queue)
		r.ChecksumMismatches += m.last.ChecksumMismatches
		if m.spectator {
			if r.Spectators++; m.connected() {
				r.SpectatorsAtEnd++
			}
			r.SpectatorSnapshots += m.last.Snapshots - m.first.Snapshots
			spectatorDelay.Merge(&m.delayMS)
			continue
		}
		if r.Players++; m.connected() {
			r.ConnectedAtEnd++
		}
		if m.playsAs != m.joinedAs {
			r.RejoinedAsNew++
		}
		r.Reconnects += m.last.Reconnects - m.first.Reconnects
		r.Snapshots += m.last.Snapshots - m.first.Snapshots
		r.Corrections += m.last.Corrections - m.first.Corrections
		updatesSent += m.updatesSent
		viewDelay.Merge(&m.delayMS)
		datagrams.Merge(&m.datagramBytes)
	}
	r.ViewDelayMS, r.DatagramBytes, r.QueueReport = viewDelay.Summary(), datagrams.Summary(), queue.Report()
	if r.Players > 0 {
		r.SpectatorDelayMS = new(spectatorDelay.Summary())
	}
	if playerSeconds := float64(r.Players) * r.Seconds; playerSeconds > 0 {
		r.UpdatesPerS, r.UpdatesSentPerS = float64(r.Snapshots)/playerSeconds, float64(updatesSent)/playerSeconds
		r.DownBytesPerS = (datagrams.Sum() + float64(datagrams.Count())*congestion.HeaderBytes) / playerSeconds
	}
	return r
}

func (r *botsReport) rows() []row {
	mismatches := row{"checksum mismatches", fmt.Sprint(r.ChecksumMismatches)}
	spectators := row{"spectators", fmt.Sprintf("%d of %d connected, with %d snapshots", r.SpectatorsAtEnd, r.Spectators, r.SpectatorSnapshots)}
	if r.Players == 0 {
		return []row{spectators, mismatches}
	}
	rows := []row{
		{"connected at the end", fmt.Sprintf("%d of %d, after %.1f s", r.ConnectedAtEnd, r.Players, r.Seconds)},
		{"reconnects", fmt.Sprint(r.Reconnects)},
		{"rejoined as new", fmt.Sprint(r.RejoinedAsNew)},
		{"updates a second", fmt.Sprintf("%.1f sent to each player, %.1f accepted", r.UpdatesSentPerS, r.UpdatesPerS)},
		{"snapshots", fmt.Sprint(r.Snapshots)},
		{"down", fmt.Sprintf("%.0f B/s a player, with IP and UDP headers", r.DownBytesPerS)},
		{"datagram bytes", r.DatagramBytes.String()},
		{"view delay, ms", r.ViewDelayMS.String()},
		{"corrections", fmt.Sprint(r.Corrections)},
		mismatches,
	}
	if rows = append(rows, queueRows(r.QueueReport)...); r.Spectators == 0 {
		return rows
	}
	return append(rows, spectators, row{"their delay, ms", r.SpectatorDelayMS.String()})
}

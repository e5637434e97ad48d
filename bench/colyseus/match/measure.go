//go:build linux

package main

import (
	"errors"
	"fmt"
	"math"
	"os/exec"
	"time"
)

// A side is one of the two engines.
type side struct {
	name string
	// server answers with its URL.
	server func(players int) *exec.Cmd
	join   func(url string, players int) (crowd, error)
}

// A crowd is the clients of one server.
type crowd interface {
	look() (sight, error)
	traffic() (traffic, error)
	close()
}

// A sight is what clients have seen since the last look.
type sight struct {
	Connected, Updates int
	// Moving is the fewest players that any client saw a metre or more from where they were.
	Moving int
	// Metres sums how far each client saw each player from where it was.
	Metres float64
}

func (s *sight) add(other sight) {
	*s = sight{s.Connected + other.Connected, s.Updates + other.Updates, min(s.Moving, other.Moving), s.Metres + other.Metres}
}

// traffic is the totals so far, for all clients.
type traffic struct {
	down, up flow
	// due and deferred count the updates of entities.
	due, deferred float64
}

type flow struct{ payload, packets, headers float64 }

func (f *flow) add(payload, packets float64, headerBytes int) {
	*f = flow{f.payload + payload, f.packets + packets, f.headers + packets*float64(headerBytes)}
}

// A result is one side's measured window.
type result struct {
	Server   string  `json:"server"`
	Players  int     `json:"players"`
	CPUShare float64 `json:"server_cpu_share"`
	// CPURatio is to Colyseus with as many players.
	CPURatio float64 `json:"cpu_ratio"`
	// CPUShares has every round's.
	CPUShares []float64 `json:"server_cpu_shares"`
	RSSBytes  int       `json:"server_rss_bytes"`
	Down      rate      `json:"down"`
	Up        rate      `json:"up"`
	// Connected and SeenMoving are the least of any second.
	Connected   int     `json:"connected"`
	SeenMoving  int     `json:"seen_moving"`
	UpdatesPerS float64 `json:"updates_per_s"`
	// SeenSpeed is in a straight line over a second, so it is 4.8 on the circle. It falls if inputs are not applied.
	SeenSpeed     float64 `json:"seen_m_per_s"`
	DeferredShare float64 `json:"deferred_share"`
}

// A rate is the mean for a player in one direction.
type rate struct {
	Bytes   float64 `json:"bytes_per_s"`
	Payload float64 `json:"payload_bytes_per_s"`
	Packets float64 `json:"packets_per_s"`
}

func (f *flow) since(first flow, playerSeconds float64) rate {
	payload := (f.payload - first.payload) / playerSeconds
	return rate{
		Bytes:   payload + (f.headers-first.headers)/playerSeconds,
		Payload: payload, Packets: (f.packets - first.packets) / playerSeconds,
	}
}

// play starts a server and its clients, and measures them after the warm-up.
func (s side) play(players int, warmUp, window time.Duration) (result, error) {
	var url string
	server, err := start(s.server(players), &url)
	if err != nil {
		return result{}, err
	}
	defer server.close()
	clients, err := s.join(url, players)
	if err != nil {
		return result{}, err
	}
	defer clients.close()
	time.Sleep(warmUp)
	if _, err := clients.look(); err != nil { // the first is slow, and would skew the rates
		return result{}, err
	}
	r := result{Server: s.name, Players: players, Connected: players, SeenMoving: players}
	err = r.measure(server, clients, window)
	return r, err
}

// measure reads the traffic outside the CPU's window, since retick's server does work to answer for it.
func (r *result) measure(server *child, clients crowd, window time.Duration) error {
	first, trafficErr := clients.traffic()
	counting := time.Now()
	_, lookErr := clients.look()
	before, cpuErr := server.cpu()
	began := time.Now()
	if err := errors.Join(trafficErr, lookErr, cpuErr); err != nil {
		return err
	}

	var updates, metres float64
	for time.Since(began) < window {
		time.Sleep(time.Second)
		seen, err := clients.look()
		if err != nil {
			return err
		}
		r.Connected, r.SeenMoving = min(r.Connected, seen.Connected), min(r.SeenMoving, seen.Moving)
		updates, metres = updates+float64(seen.Updates), metres+seen.Metres
	}

	after, cpuErr := server.cpu()
	seconds := time.Since(began).Seconds()
	resident, memoryErr := server.residentBytes()
	last, trafficErr := clients.traffic()
	players := float64(r.Players)
	playerSeconds := players * time.Since(counting).Seconds()

	r.CPUShare, r.RSSBytes = (after-before).Seconds()/seconds, resident
	r.Down, r.Up = last.down.since(first.down, playerSeconds), last.up.since(first.up, playerSeconds)
	r.UpdatesPerS, r.SeenSpeed = updates/players/seconds, metres/players/players/seconds
	r.DeferredShare = (last.deferred - first.deferred) / max(last.due-first.due, 1)
	return errors.Join(cpuErr, memoryErr, trafficErr)
}

// check fails unless all played, with at least that share of the game's updates and of its movement.
func (r *result) check(share float64) error {
	chord := 2 * speed * math.Sin(0.5)
	switch {
	case r.Connected < r.Players:
		return fmt.Errorf("only %d players stayed connected", r.Connected)
	case r.SeenMoving < r.Players:
		return fmt.Errorf("a client saw only %d players move", r.SeenMoving)
	case r.UpdatesPerS < share*tickRate:
		return fmt.Errorf("a client got %.1f updates a second, of %d", r.UpdatesPerS, tickRate)
	case r.SeenSpeed < share*chord:
		return fmt.Errorf("the players were seen to move %.1f m in a second, of %.1f", r.SeenSpeed, chord)
	}
	return nil
}

//go:build linux

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
)

var colyseus = side{name: "Colyseus", join: joinColyseus, server: func(int) *exec.Cmd { return node("match/server.js") }}

func node(args ...string) *exec.Cmd {
	command := exec.Command("node", args...)
	command.Env = append(os.Environ(), "NODE_ENV=production")
	return command
}

// peerVersions fails if anything that the Colyseus side needs is missing.
func peerVersions() (string, error) {
	if _, err := exec.LookPath("ss"); err != nil {
		return "", fmt.Errorf("install iproute2: %w", err)
	}
	const script = "`Colyseus ${require('./node_modules/@colyseus/core/package.json').version} on Node ${process.versions.node}`"
	versions, err := node("--print", script).Output()
	if err != nil {
		return "", fmt.Errorf(`install Node, and run both "npm ci" and this program in bench/colyseus: %w`, err)
	}
	return strings.TrimSpace(string(versions)), nil
}

// A colyseusCrowd has a process for each core, since decoding for 256 clients is about all that one can do.
type colyseusCrowd struct {
	groups  []*child
	addr    string
	players int
}

func joinColyseus(url string, players int) (crowd, error) {
	c := &colyseusCrowd{addr: strings.TrimPrefix(url, "http://"), players: players}
	groups := min(runtime.GOMAXPROCS(0), players)
	for first := range groups {
		group, err := start(node("match/clients.js", url, strconv.Itoa(players), strconv.Itoa(first), strconv.Itoa(groups)), new(sight))
		if err != nil {
			c.close()
			return nil, err
		}
		c.groups = append(c.groups, group)
	}
	c.ask() // the first line sets them running
	return c, nil
}

func (c *colyseusCrowd) ask() {
	for _, group := range c.groups {
		_, _ = io.WriteString(group.in, "\n") // if it has gone, reading says so
	}
}

func (c *colyseusCrowd) look() (sight, error) {
	c.ask()
	all := sight{Moving: c.players}
	for _, group := range c.groups {
		var seen sight
		if err := group.read(&seen); err != nil {
			return all, err
		}
		all.add(seen)
	}
	return all, nil
}

func (c *colyseusCrowd) close() {
	for _, group := range c.groups {
		group.close()
	}
}

// traffic asks the kernel about the server's sockets, so it includes WebSocket's frames, pings and bare ACKs.
func (c *colyseusCrowd) traffic() (t traffic, err error) {
	out, err := exec.Command("ss", "--tcp", "--info", "--options", "--numeric", "--oneline", "--no-header",
		"state", "established", "src", c.addr).Output()
	if err != nil {
		return t, fmt.Errorf("ss failed: %w", err)
	}
	sockets := 0
	for line := range strings.Lines(string(out)) {
		sockets++
		info := map[string]float64{}
		for field := range strings.FieldsSeq(line) {
			name, value, _ := strings.Cut(field, ":")
			info[name], _ = strconv.ParseFloat(value, 64) // those that are used are numbers, or flags
		}
		headers := 20 + 20 // IPv4 and TCP
		if _, timestamps := info["ts"]; timestamps {
			headers += 12
		}
		t.down.add(info["bytes_sent"], info["segs_out"], headers)
		t.up.add(info["bytes_received"], info["segs_in"], headers)
	}
	if sockets != c.players {
		return t, fmt.Errorf("the server has %d connections, and should have one for each player", sockets)
	}
	return t, nil
}

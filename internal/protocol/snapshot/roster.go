package snapshot

import (
	"cmp"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
)

// What moved in one packet mostly moves in the next, so an index would tell a client little. Both ends remember which
// entities a packet named, and a packet that has it for a baseline goes through them again with no indexes.

// A roster is the entities that a packet named, in its order and without the removals.
type roster []member

// A member is an index above a bit for whether its record was coarse.
type member uint32

// maxRoster bounds what the server keeps of each packet in flight. The entities after so many are named by index.
const maxRoster = 256

func memberOf(index uint32, d detail) member { return member(index<<1) | member(d.precision()) }

func (m member) index() uint32  { return uint32(m >> 1) }
func (m member) detail() detail { return detail(m & 1) }

// A delta begins with a zero, or with two ones if a rare field has changed. That leaves these for a member with no delta.
const (
	skipCode     = 0b001
	withheldCode = 0b101
	escapeBits   = 3
)

// chooseRoster takes the baseline's roster for the packet, unless too few of its members would be sent to pay for the rest.
func (p *packet) chooseRoster(overflowing bool) {
	p.roster = nil
	due := 0
	for _, m := range p.acks.roster {
		due += int(p.due[m>>7] >> (m >> 1 & 63) & 1)
	}
	if p.age > 0 && 3*due > len(p.acks.roster) && (!overflowing || p.due.Len() <= 3*len(p.acks.roster)) {
		p.roster = p.acks.roster
	}
}

// takes reports whether a record can stand in a member's place.
func (m member) takes(record recordHandle) bool {
	return record.kind() == changed && record.detail() == m.detail() || record == removalOf(m.index(), 1)
}

// selectRoster finds each member's record, and takes those that it finds out of what is left for the lists.
func (e *Encoder) selectRoster() {
	p := &e.packet
	p.members = slices.Grow(p.members[:0], len(p.roster))[:len(p.roster)]
	for i := p.selectShared(0); i < len(p.roster); i = p.selectShared(i + 1) {
		m, code := p.roster[i], skipAt
		if index := m.index(); p.left.Has(index) {
			switch record, hash := e.recordOrRemoval(index); {
			case !m.takes(record):
			case record.kind() == removed:
				p.left.Remove(index)
				p.withheld, code = append(p.withheld, record), withheldAt
			default:
				p.left.Remove(index)
				p.members[i], p.named, p.checksum = record, append(p.named, m), p.checksum+hash
				continue
			}
		}
		p.members[i] = makeHandle(0, removed, fine, code, escapeBits)
	}
}

// selectShared is the loop that nearly every (client, entity) pair takes. From one member on, it selects coded deltas
// that are the same for everyone. It returns the place of the first member that has none.
func (p *packet) selectShared(from int) int {
	entries := [2][]entry{p.deltas[fine].entries, p.deltas[coarse].entries}
	members, into := p.roster[from:], p.members[from:len(p.roster)]
	ready, left, me, checksum := p.ready, p.left[:len(p.ready)], p.reader, p.checksum
	taken := 0
	for ; taken < len(members); taken++ {
		m := members[taken]
		w, bit := m>>7, uint64(1)<<(m>>1&63)
		found := &entries[m&1][m>>1]
		if ready[w]&bit == 0 || !found.suits(me) {
			break
		}
		left[w] &^= bit
		into[taken], checksum = found.handle, checksum+found.hash
	}
	p.named, p.checksum = append(p.named, members[:taken]...), checksum
	return from + taken
}

// concatenate appends records with nothing between them.
func concatenate(w *bitio.Writer, records []byte, handles []recordHandle) {
	total := 0
	for _, record := range handles {
		total += record.size()
	}
	buf, at := w.Open(total)
	for _, record := range handles {
		at = at.Copy(buf, records[record.start():], uint(record.size()))
	}
	w.Close(at)
}

// A datedRoster is that of an accepted packet.
type datedRoster struct {
	tick history.Tick
	roster
}

// readRoster reads the records of the baseline's members, if the packet has them.
func (d *Decoder) readRoster(r *bitio.Reader) error {
	if !d.dialect.Rosters || d.age == 0 || !r.Bool() {
		return nil
	}
	at := slices.IndexFunc(d.rosters, func(old datedRoster) bool { return old.tick == d.tick-d.age })
	if at < 0 {
		return ErrBaseline
	}
	for _, m := range d.rosters[at].roster {
		u := Update{Index: m.index(), kind: changed, detail: m.detail(), start: len(d.words)}
		switch r.Peek() & (1<<escapeBits - 1) {
		case skipCode:
			r.Skip(escapeBits)
			continue
		case withheldCode:
			r.Skip(escapeBits)
			u.kind, u.withheld = removed, true
		default:
			if err := d.readDelta(r, &u); err != nil {
				return err
			}
		}
		d.updates = append(d.updates, u)
	}
	return nil
}

// commitRoster keeps the packet's roster. The server never goes back to an older baseline, so it drops those before this one's.
func (d *Decoder) commitRoster() {
	oldest := d.tick - cmp.Or(d.age, d.rate.Baselines())
	for len(d.rosters) > 0 && d.rosters[0].tick < oldest {
		d.spareRosters, d.rosters = append(d.spareRosters, d.rosters[0].roster), slices.Delete(d.rosters, 0, 1)
	}
	named := takeSpare(&d.spareRosters)[:0]
	for _, u := range d.updates {
		if (u.kind != removed || u.skipped) && len(named) < maxRoster {
			named = append(named, memberOf(u.Index, u.detail))
		}
	}
	d.rosters = append(d.rosters, datedRoster{d.tick, named})
}

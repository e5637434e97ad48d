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

// private marks a member, on the server, of which the client saw more than everyone does.
const private member = 1 << 31

// maxRoster bounds what the server keeps of each packet in flight. The entities after so many are named by index.
const maxRoster = 256

func memberOf(index uint32, d detail) member { return member(index<<1) | member(d.precision()) }

func (m member) index() uint32  { return uint32(m&^private) >> 1 }
func (m member) detail() detail { return detail(m & 1) }

// A delta begins with a zero, or with two ones if a rare field has changed. That leaves these for a member with no delta.
const (
	skipCode     = 0b001
	withheldCode = 0b101
	escapeBits   = 3
)

// usableRoster is the baseline's. An omniscient client has no slots to gather, and goes without.
func (p *packet) usableRoster() roster {
	if p.age == 0 || p.interest.Omniscient {
		return nil
	}
	return p.acks.roster
}

// paysOff reports whether so many records of members save more than the other members cost.
func (r roster) paysOff(records int) bool { return 3*records > len(r) }

// takes reports whether a record can stand in a member's place.
func (m member) takes(record recordHandle) bool {
	return record.kind() == changed && record.detail() == m.detail() || record == removalOf(m.index(), 1)
}

// writeRoster writes a code for each member, and takes those that have a record out of what is left for the lists.
func (e *Encoder) writeRoster(w *bitio.Writer) {
	p := &e.packet
	slots, packed, named := p.slots[:len(p.roster)], 0, 0
	for _, i := range gather(slots, p.roster, &[2][]slot{p.deltas[fine].slots, p.deltas[coarse].slots}, p.ready, p.places[:]) {
		m, index := p.roster[i], p.roster[i].index()
		p.named, named, slots[i] = append(p.named, p.roster[named:i]...), int(i)+1, codeSlot(skipCode)
		if !p.updates.Has(index) {
			if p.left.Has(index) && e.withheld(index) != 0 {
				p.left.Remove(index)
				p.removed, slots[i] = append(p.removed, index), codeSlot(withheldCode)
			}
		} else if found := e.record(index); m.takes(found.handle) {
			p.checksum, packed = p.checksum+pack(w, slots[packed:i]), int(i)+1
			records, _ := e.records.Open(0)
			w.Copy(records[found.handle.start():], found.handle.size())
			p.name(found)
			p.left.Remove(index)
			p.ready.Remove(index)
		}
	}
	p.named, p.checksum = append(p.named, p.roster[named:]...), p.checksum+pack(w, slots[packed:])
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

package shots

import "slices"

// Own returns an account's latest shots after the given id, oldest first. It leaves out the landings of
// projectiles, which are tested against bodies that the shooter may never have been sent.
func (l *Log) Own(account string, after uint64, most int) []Record {
	l.mu.Lock()
	defer l.mu.Unlock()
	var own []Record
	for back := range l.records {
		r := &l.records[(l.next+len(l.records)-1-back)%len(l.records)]
		if r.ID <= after || len(own) == most {
			break
		}
		if r.Account == account && r.Launch == 0 {
			own = append(own, *r)
		}
	}
	slices.Reverse(own)
	return own
}

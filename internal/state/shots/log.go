package shots

import "sync"

// DefaultKept is how many records a Log keeps unless told otherwise.
const DefaultKept = 1024

// A Log keeps a session's latest records. It is safe for concurrent use.
type Log struct {
	mu      sync.Mutex
	records []Record // a ring, once full
	next    int
}

// NewLog returns a log that keeps that many records.
func NewLog(kept int) *Log { return &Log{records: make([]Record, 0, kept)} }

// Add keeps the records, in place of the oldest if it must.
func (l *Log) Add(records []Record) {
	if len(records) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range records {
		if len(l.records) < cap(l.records) {
			l.records = append(l.records, records[i])
			continue
		}
		l.records[l.next] = records[i]
		l.next = (l.next + 1) % len(l.records)
	}
}

// All returns a copy of the records, oldest first.
func (l *Log) All() []Record {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append(append(make([]Record, 0, len(l.records)), l.records[l.next:]...), l.records[:l.next]...)
}

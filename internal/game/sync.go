package game

import (
	"cmp"
	"time"
)

// Sync is a game's mode and its settings, as it declared them. netsys.Sync explains the fields.
type Sync struct {
	Mode       Mode
	LowLatency bool
	Timing
	Wait time.Duration
}

// A Mode is a netsys.SyncMode.
type Mode uint8

// The modes, of which the last two send only inputs.
const (
	ModeInterpolation Mode = iota
	ModeSharedPrediction
	ModeRollback
	ModeLockstep
)

// Timing trades rollback for lag.
type Timing struct {
	InputDelay, MaxInputDelay, MaxPrediction, Smoothing time.Duration
}

const (
	defaultMaxPrediction = 400 * time.Millisecond
	defaultSmoothing     = 100 * time.Millisecond
	maxInputDelay        = 250 * time.Millisecond
	maxTiming            = time.Second
	maxWait              = 10 * time.Second
)

// SetSync declares the mode.
func (r *Rules) SetSync(s Sync) {
	switch r.declaring("SetSync"); {
	case s.Mode > ModeLockstep:
		Fail("SetSync: %d is no mode; use one of netsys, such as Lockstep", s.Mode)
	case min(s.InputDelay, s.MaxInputDelay) < 0 || max(s.InputDelay, s.MaxInputDelay) > maxInputDelay:
		Fail("SetSync: InputDelay and MaxInputDelay can be from 0 to %v, not %v and %v", maxInputDelay, s.InputDelay, s.MaxInputDelay)
	case min(s.MaxPrediction, s.Smoothing) < 0 || max(s.MaxPrediction, s.Smoothing) > maxTiming:
		Fail("SetSync: MaxPrediction and Smoothing can be up to %v, not %v and %v", maxTiming, s.MaxPrediction, s.Smoothing)
	case s.Wait < 0 || s.Wait > maxWait:
		Fail("SetSync: Wait can be from 0 to %v, not %v", maxWait, s.Wait)
	case s.Wait > 0 && s.Mode < ModeRollback:
		Fail("SetSync: a game that sends snapshots waits for nobody; remove Wait, or set Mode to netsys.Rollback or netsys.Lockstep")
	case s.MaxPrediction > 0 && s.Mode == ModeLockstep:
		Fail("SetSync: in lockstep nothing is predicted; remove MaxPrediction, or set Mode to netsys.Rollback")
	}
	r.sync = s
}

// sealSync fills in the defaults, and hands each part of the engine its settings.
func (r *Rules) sealSync() {
	s, rb := r.sync, &r.Rollback
	if rb.On = rb.On || s.Mode != ModeInterpolation; !rb.On && s.Timing != (Timing{}) {
		Fail("SetSync: the mode Interpolation has no input delay, and no setting for its prediction; set Mode to netsys.SharedPrediction, " +
			"or remove InputDelay, MaxInputDelay, MaxPrediction and Smoothing")
	}
	s.MaxInputDelay, s.Smoothing = max(s.MaxInputDelay, s.InputDelay), cmp.Or(s.Smoothing, defaultSmoothing)
	if s.Mode != ModeLockstep {
		s.MaxPrediction = cmp.Or(s.MaxPrediction, defaultMaxPrediction)
	}
	r.LowLatency, rb.Timing, r.Lockstep = s.LowLatency, s.Timing, Lockstep{On: s.Mode >= ModeRollback, Wait: s.Wait}
}

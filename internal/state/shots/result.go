package shots

// The verdicts. Only a damaged record has the last.
const (
	VerdictHit      = "hit"
	VerdictMiss     = "miss"
	VerdictRefused  = "refused"
	VerdictLaunched = "launched"
	VerdictUnknown  = "unknown"
)

// Verdict is what the outcome means to the shooter: hit, miss, refused or launched.
func (o Outcome) Verdict() string {
	switch o {
	case Struck:
		return VerdictHit
	case MetNothing, MetLevel, TargetGone, TargetSpared:
		return VerdictMiss
	case Launched:
		return VerdictLaunched
	case RefusedByGame, RefusedAsClamped:
		return VerdictRefused
	}
	return VerdictUnknown
}

// String is the outcome's word in reports. Programs match on it, so it never changes.
func (o Outcome) String() string {
	if o >= Outcomes {
		return VerdictUnknown
	}
	return [Outcomes]string{
		Struck: "struck", MetNothing: "met_nothing", MetLevel: "met_level",
		TargetGone: "target_gone", TargetSpared: "target_spared", Launched: "launched",
		RefusedByGame: "refused_by_game", RefusedAsClamped: "refused_as_clamped",
	}[o]
}

package shots

// The results. Only a damaged record has the last.
const (
	ResultHit      = "hit"
	ResultMiss     = "miss"
	ResultRefused  = "refused"
	ResultLaunched = "launched"
	ResultUnknown  = "unknown"
)

// Result is what the outcome means to the shooter: hit, miss, refused or launched.
func (o Outcome) Result() string {
	switch o {
	case Struck:
		return ResultHit
	case MetNothing, MetLevel, TargetGone, TargetSpared:
		return ResultMiss
	case Launched:
		return ResultLaunched
	case RefusedByGame, RefusedAsClamped:
		return ResultRefused
	}
	return ResultUnknown
}

// String is the outcome's word in reports. Programs match on it, so it never changes.
func (o Outcome) String() string {
	if o >= Outcomes {
		return ResultUnknown
	}
	return [Outcomes]string{
		Struck: "struck", MetNothing: "met_nothing", MetLevel: "met_level",
		TargetGone: "target_gone", TargetSpared: "target_spared", Launched: "launched",
		RefusedByGame: "refused_by_game", RefusedAsClamped: "refused_as_clamped",
	}[o]
}

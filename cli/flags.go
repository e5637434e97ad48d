package cli

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/profile"

	"github.com/retick/retick/internal/transport/netsim"
)

// A share runs from 0 to 1. It is typed as 5% or 0.05.
type share float64

func (s *share) UnmarshalText(text []byte) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		value /= 100
	}
	if err != nil || math.IsNaN(value) || value < 0 || value > 1 {
		return fmt.Errorf("%q is not a share from 0%% to 100%%; write it as 5%% or 0.05", text)
	}
	*s = share(value)
	return nil
}

// A bitRate is in bits a second. It is typed as 64kbit or 1.5Mbit.
type bitRate int

func (r *bitRate) UnmarshalText(text []byte) error {
	number, unit := strings.ToLower(strings.TrimSpace(string(text))), 0.0
	for _, u := range []struct {
		name string
		bits float64
	}{{"kbit", 1e3}, {"mbit", 1e6}, {"gbit", 1e9}, {"bit", 1}} {
		if rest, ok := strings.CutSuffix(number, u.name); ok {
			number, unit = rest, u.bits
			break
		}
	}
	// A bare number is refused, since it could as well mean bytes.
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if bits := value * unit; err != nil || value != 0 && !(bits >= 1 && bits <= math.MaxInt32) {
		return fmt.Errorf("%q is not a rate of up to 2Gbit; write it as 64kbit or 1.5Mbit, or 0 for no limit", text)
	}
	*r = bitRate(math.Round(value * unit))
	return nil
}

func (r bitRate) String() string { return strconv.FormatFloat(float64(r)/1e3, 'f', -1, 64) + "kbit" }

// An outage is typed as START+LENGTH.
type outage netsim.Outage

func (o *outage) UnmarshalText(text []byte) error {
	first, second, _ := strings.Cut(string(text), "+")
	start, startErr := time.ParseDuration(strings.TrimSpace(first))
	length, lengthErr := time.ParseDuration(strings.TrimSpace(second))
	if startErr != nil || lengthErr != nil {
		return fmt.Errorf("%q is not an outage; write its start and length, as in 20s+3s", text)
	}
	*o = outage{Start: start, Length: length}
	return nil
}

// linkFlags impair each client's link, each direction on its own.
type linkFlags struct {
	RTT       time.Duration `group:"Link flags" name:"rtt" placeholder:"DURATION" help:"Round trip to add, as in 100ms."`
	Jitter    time.Duration `group:"Link flags" placeholder:"DURATION" help:"The most that a delay varies either way, in each direction."`
	Loss      share         `group:"Link flags" help:"Share of packets lost, as in 5% or 0.05."`
	Duplicate share         `group:"Link flags" help:"Share of packets that arrive twice."`
	Reorder   share         `group:"Link flags" help:"Share of packets that arrive behind later ones."`
	Burst     float64       `group:"Link flags" placeholder:"N" help:"Mean number of packets in a run of losses."`
	UpShare   share         `group:"Link flags" default:"50%" help:"The part of the round trip spent going up."`
	Outage    []outage      `group:"Link flags" placeholder:"START+LENGTH" help:"A time in which everything is lost, as in 20s+3s. May be repeated."`
	DownRate  bitRate       `group:"Link flags" placeholder:"RATE" help:"Capacity towards the client, as in 64kbit, with IP and UDP headers counted."`
	UpRate    bitRate       `group:"Link flags" placeholder:"RATE" help:"Capacity towards the server."`
	Queue     time.Duration `group:"Link flags" default:"200ms" help:"How much a link with a rate queues before it drops."`
	MTU       int           `group:"Link flags" name:"mtu" placeholder:"BYTES" help:"The largest UDP payload that gets through."`
	Seed      uint64        `group:"Link flags" default:"1" help:"Seed of the links and the bots."`
}

// config returns the link that the flags describe, or a usage error.
func (f *linkFlags) config() (netsim.Config, error) {
	config := netsim.Config{
		RTT: f.RTT, Jitter: f.Jitter, Burst: f.Burst,
		Loss: float64(f.Loss), Duplicate: float64(f.Duplicate), Reorder: float64(f.Reorder),
		// To netsim a zero means a half, but whoever types 0% means none.
		UpShare:  max(float64(f.UpShare), math.SmallestNonzeroFloat64),
		DownRate: int(f.DownRate), UpRate: int(f.UpRate), MTU: f.MTU,
	}
	if f.DownRate > 0 || f.UpRate > 0 || f.Queue < 0 {
		config.Queue = cmp.Or(f.Queue, time.Nanosecond) // here too, a typed zero means none
	}
	for _, o := range f.Outage {
		config.Outages = append(config.Outages, netsim.Outage(o))
	}
	if err := config.Validate(); err != nil {
		return netsim.Config{}, usageError{err}
	}
	return config, nil
}

// profileFlag profiles a command.
type profileFlag struct {
	Profile *string `enum:"cpu,mem,trace" placeholder:"cpu|mem|trace" help:"Write a profile into the current folder."`
}

// start begins the profile, if one was asked for. The file is whole once stop has returned.
func (f *profileFlag) start(env *environment) (stop func()) {
	if f.Profile == nil {
		return func() {}
	}
	mode, file := profile.CPUProfile, "cpu.pprof"
	switch *f.Profile {
	case "mem":
		mode, file = profile.MemProfile, "mem.pprof"
	case "trace":
		mode, file = profile.TraceProfile, "trace.out"
	}
	// The library ends the process if it cannot create its file.
	if err := os.WriteFile(file, nil, 0o666); err != nil {
		env.log.Error("running without a profile", "error", err)
		return func() {}
	}
	running := profile.Start(mode, profile.ProfilePath("."), profile.Quiet, profile.NoShutdownHook)
	return func() {
		running.Stop()
		env.log.Info("wrote a profile", "file", file)
	}
}

// aboveZero refuses a typed zero, which a Config would take to mean its default.
func aboveZero[N int | time.Duration](flag string, value N) error {
	if value <= 0 {
		return usagef("%s must be above zero, not %v", flag, value)
	}
	return nil
}

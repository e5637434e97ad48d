package congestion

import "time"

const (
	// A test begins at a loss. It is given up after quietRun arrivals in a row, or after longestTest updates.
	quietRun, longestTest = 24, 160
	leastLosses           = 8
	// certainty is the square of how many standard deviations the correlation must be from none.
	certainty = 20
)

// A lossTest finds a link that drops what is over its rate with hardly a queue, as a policer does. Such a link loses
// an update when it has just carried a lot. Random loss is as likely at any time, and a burst is likelier after a loss.
type lossTest struct {
	// carried is the bytes that arrived, with the later ones counting more.
	carried float64

	updates, losses, quiet int
	// These are sums of the load that each update met.
	sum, squares, sumLost float64
	began                 time.Duration
	bytes                 int
}

// count returns the bytes a second that got through, once loss is known to follow the load, and otherwise zero.
func (t *lossTest) count(sent time.Duration, size int, arrived bool) (delivered float64) {
	load := t.carried + float64(size)
	if arrived {
		t.carried = load
	}
	t.carried = float64(t.carried * 0.6)
	if t.updates == 0 {
		if t.began = sent; arrived {
			return 0
		}
	}
	t.updates, t.sum, t.squares = t.updates+1, t.sum+load, t.squares+float64(load*load)
	if arrived {
		t.quiet, t.bytes = t.quiet+1, t.bytes+size
	} else {
		t.quiet, t.losses, t.sumLost = 0, t.losses+1, t.sumLost+load
	}
	// Where most is lost, too few arrive to show a pattern, and sending less can only help.
	if (arrived && t.correlated() || t.updates == longestTest && 4*t.losses > 3*t.updates && t.bytes > 0) && sent > t.began {
		delivered = float64(t.bytes) / (sent - t.began).Seconds()
	}
	if delivered > 0 || t.quiet == quietRun || t.updates == longestTest {
		t.restart()
	}
	return delivered
}

func (t *lossTest) restart() { *t = lossTest{carried: t.carried} }

func (t *lossTest) correlated() bool {
	if t.losses < leastLosses {
		return false
	}
	n, lost := float64(t.updates), float64(t.losses)
	covariance := t.sumLost - t.sum*lost/n
	variances := (t.squares - t.sum*t.sum/n) * lost * (n - lost) / n
	return covariance > 0 && n*covariance*covariance > certainty*variances
}

package tracefile

import "fmt"

// sample is a row with the file's own tick and entity id, and the line that it came from.
type sample struct {
	tick, id int64
	line     int
	row      Row
}

func readSamples(t *table) ([]sample, error) {
	numbers, rows := survey(t)
	samples := make([]sample, 0, rows)
	err := t.eachRow(func(line int, cells [columnCount]string) error {
		if len(samples) == MaxRows {
			return fmt.Errorf("line %d: over the limit of %d rows; cut the file to fewer ticks", line, MaxRows)
		}
		s, err := parseSample(numbers, line, cells)
		samples = append(samples, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(samples) == 0 {
		return nil, fmt.Errorf("line %d: there are no rows below the header", t.line)
	}
	return samples, nil
}

// survey is a first pass, because the cell that settles the notation may be the file's last.
func survey(t *table) (numbers *notation, rows int) {
	numbers = &notation{delimiter: t.body.delimiter}
	// The second pass meets the same error, unless it has an earlier one to report.
	_ = t.eachRow(func(_ int, cells [columnCount]string) error {
		for _, cell := range cells {
			numbers.observe(cell)
		}
		rows++
		return nil
	})
	return numbers, min(rows, MaxRows)
}

func parseSample(numbers *notation, line int, cells [columnCount]string) (sample, error) {
	var v [columnCount]float64
	for c := range columnCount {
		var err error
		if v[c], err = numbers.parse(cells[c]); err == nil {
			err = c.check(v[c])
		}
		if err != nil {
			return sample{}, fmt.Errorf("line %d, column %s: %s %w", line, c, excerpt(cells[c]), err)
		}
	}
	return sample{
		tick: int64(v[colTick]),
		id:   int64(v[colEntity]),
		line: line,
		row: Row{
			Position: [3]float64{v[colX], v[colY], v[colZ]},
			Velocity: [3]float64{v[colVX], v[colVY], v[colVZ]},
			Yaw:      v[colYaw],
			Pitch:    v[colPitch],
			Health:   uint16(v[colHealth]),
			Flags:    uint16(v[colFlags]),
		},
	}, nil
}

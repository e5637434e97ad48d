package tracefile

import "fmt"

// sample is a row with the file's own tick and entity id, and the line that it came from.
type sample struct {
	tick, id int64
	line     int
	row      Row
}

func readSamples(t *table) ([]sample, error) {
	// There are two passes, because the cell that settles the notation may be the file's last.
	numbers, rows := &notation{delimiter: t.delimiter}, 0
	err := t.eachRow(func(line int, cells [columnCount]string) error {
		if rows++; rows > MaxRows {
			return fmt.Errorf("line %d: over the limit of %d rows; cut the file to fewer ticks", line, MaxRows)
		}
		for _, cell := range cells {
			numbers.observe(cell)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case rows == 0:
		return nil, fmt.Errorf("line %d: there are no rows below the header", t.line)
	}
	samples := make([]sample, 0, rows)
	err = t.eachRow(func(line int, cells [columnCount]string) error {
		s, err := parseSample(numbers, line, cells)
		samples = append(samples, s)
		return err
	})
	return samples, err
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

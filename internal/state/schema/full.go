package schema

import "github.com/retick/retick/internal/base/bitio"

// WriteFull writes values that have no baseline.
func WriteFull(w *bitio.Writer, words []Word, values []int32) {
	for i, word := range words {
		top := uint64(1)<<word.Width - 1
		switch code := uint64(int64(values[i]) - int64(word.Base)); {
		case word.Width == 0:
			w.Int(values[i])
		case word.Escape && code >= top:
			w.Write(top, uint(word.Width))
			w.Write(uint64(uint32(values[i])), 32)
		default:
			w.Write(code&top, uint(word.Width))
		}
	}
}

// ReadFull reads what WriteFull wrote.
func ReadFull(r *bitio.Reader, words []Word, values []int32) {
	for i, word := range words {
		if word.Width == 0 {
			values[i] = r.Int()
		} else if code := r.Read(uint(word.Width)); word.Escape && code == 1<<word.Width-1 {
			values[i] = int32(r.Read(32))
		} else {
			values[i] = word.Base + int32(code)
		}
	}
}

// MaxFullBits is the most that WriteFull writes for the words.
func MaxFullBits(words []Word) int {
	total := 0
	for _, word := range words {
		switch {
		case word.Width == 0:
			total += bitio.MaxIntLen - int(word.spare)
		case word.Escape:
			total += int(word.Width) + 32
		default:
			total += int(word.Width)
		}
	}
	return total
}

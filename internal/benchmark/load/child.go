package load

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// The parent sends a line to begin the measurement and another to end it, and closes the child's input to end
// the child. So does the system if the parent is killed, and no server is left behind.
//
// The child answers with its URL and later its costs, each as JSON behind this mark, since the game may print too.
const mark = "\x00retick load "

// Attend is the child's side. It returns when the parent has gone or the context has ended. It calls measure
// once, with a context that ends when the measurement is to.
func Attend(ctx context.Context, url string, measure func(context.Context) (Costs, error), in io.Reader, out io.Writer) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	waiting, begin := context.WithCancel(ctx)
	defer begin()
	measuring, end := context.WithCancel(ctx)
	defer end()
	go func() {
		defer leave()
		lines := bufio.NewScanner(in)
		for _, act := range []func(){begin, end, leave} {
			if !lines.Scan() {
				return
			}
			act()
		}
	}()

	answer(out, url)
	if <-waiting.Done(); ctx.Err() != nil {
		return nil
	}
	costs, err := measure(measuring)
	if err != nil || ctx.Err() != nil {
		return err
	}
	answer(out, costs)
	<-ctx.Done()
	return nil
}

// answer ignores errors: if the parent cannot hear, the input has ended too.
func answer[T string | Costs](out io.Writer, value T) {
	text, _ := json.Marshal(value)
	_, _ = fmt.Fprintf(out, "%s%s\n", mark, text)
}

// sift is the parent's reading of the child's output. What is not an answer goes on to rest.
func sift(out io.Reader, answers chan<- string, rest io.Writer) {
	lines := bufio.NewReader(out)
	for {
		line, err := lines.ReadString('\n')
		printed, answer, found := strings.Cut(line, mark)
		_, _ = io.WriteString(rest, printed)
		if found {
			answers <- answer
		}
		if err != nil {
			return
		}
	}
}

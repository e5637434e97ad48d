//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"
)

// A child is a process that answers in JSON, first when it is ready. It ends when its input does, so none
// outlives this program.
type child struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
}

// start returns once the child has given its first answer.
func start(command *exec.Cmd, answer any) (*child, error) {
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	command.Stderr = os.Stderr
	if err := command.Start(); err != nil {
		return nil, err
	}
	c := &child{command: command, in: in, out: json.NewDecoder(out)}
	if err := c.read(answer); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *child) read(answer any) error {
	if err := c.out.Decode(answer); err != nil {
		return fmt.Errorf("%s did not answer: %w", c.command, err)
	}
	return nil
}

// cpu is the user and system time of all the child's threads. /proc has it only in steps of 10 ms.
func (c *child) cpu() (time.Duration, error) {
	clock := ^int32(c.command.Process.Pid)<<3 | 2 // as clock_getcpuclockid makes it
	var spent unix.Timespec
	err := unix.ClockGettime(clock, &spent)
	return time.Duration(spent.Nano()), err
}

func (c *child) residentBytes() (int, error) {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", c.command.Process.Pid))
	if err != nil {
		return 0, err
	}
	var mapped, resident int
	_, err = fmt.Sscan(string(statm), &mapped, &resident)
	return resident * os.Getpagesize(), err
}

func (c *child) close() {
	_ = c.command.Process.Kill()
	_ = c.command.Wait()
}

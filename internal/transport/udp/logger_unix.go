//go:build unix

package udp

import (
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
)

// engineLogger takes gnet's log, which would otherwise go to standard output.
type engineLogger struct {
	logger *slog.Logger
	last   atomic.Pointer[string]
}

func (l *engineLogger) Debugf(format string, args ...any) {
	l.logger.Debug("gnet", "message", fmt.Sprintf(format, args...))
}

// Infof demotes gnet's news of starting and stopping, which the server reports in its own words.
func (l *engineLogger) Infof(format string, args ...any) { l.Debugf(format, args...) }

func (l *engineLogger) Warnf(format string, args ...any) {
	l.logger.Warn("gnet", "message", fmt.Sprintf(format, args...))
}

func (l *engineLogger) Errorf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	l.last.Store(&message)
	l.logger.Error("gnet", "message", message)
}

// Fatalf does not exit: that is not a library's decision.
func (l *engineLogger) Fatalf(format string, args ...any) { l.Errorf(format, args...) }

func (l *engineLogger) lastError() error {
	if message := l.last.Load(); message != nil {
		return errors.New(*message)
	}
	return errors.New("the event loop ended")
}

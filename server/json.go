package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/retick/retick/internal/transport/link"
)

// maxBody is in bytes, and the same for every route.
const maxBody = 4 << 10

// readBody fails with a *http.MaxBytesError if the body is too large, and as early as it can.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > maxBody {
		return nil, &http.MaxBytesError{Limit: maxBody}
	}
	return io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
}

// readJSON decodes a request's body, which may be absent, or else refuses the request and reports false. An
// unknown field is a fault: with a misspelt "params" a match would start on the wrong map.
func readJSON(w http.ResponseWriter, r *http.Request, into any, example string) bool {
	text, err := readBody(w, r)
	if err == nil {
		err = decodeStrictly(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))), into)
	}
	if err != nil {
		refuseBody(w, fmt.Errorf("the body must be JSON such as %s: %w", example, err))
	}
	return err == nil
}

func decodeStrictly(text []byte, into any) error {
	if len(text) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if decoder.InputOffset() < int64(len(text)) {
		return errors.New("there is more after the object")
	}
	return nil
}

// setContentType also forbids guessing another type, since answers can hold players' text.
func setContentType(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	body, err := json.Marshal(v)
	if err != nil {
		refuse(w, http.StatusInternalServerError, "failed", "the answer cannot be written as JSON: %v", err)
		return
	}
	setContentType(w, "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n'))
}

// refuse answers with a reason for programs and a sentence for people.
func refuse(w http.ResponseWriter, status int, reason, format string, args ...any) {
	writeJSON(w, status, map[string]string{"reason": reason, "error": fmt.Sprintf(format, args...)})
}

func refuseBody(w http.ResponseWriter, err error) {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); !tooLarge {
		refuse(w, http.StatusBadRequest, "bad request", "%v", err)
		return
	}
	w.Header().Set("Connection", "close") // or else net/http would wait for the rest of the body before it answers
	refuse(w, http.StatusRequestEntityTooLarge, "bad request", "the body is over the limit of %d bytes", maxBody)
}

// refuseOpen answers for a session that could not be started or joined.
func refuseOpen(w http.ResponseWriter, err error) {
	status := http.StatusServiceUnavailable
	why, orderly := errors.AsType[link.Refusal](err)
	switch {
	case orderly:
	case errors.Is(err, context.DeadlineExceeded):
		status, why = http.StatusGatewayTimeout, link.Refusal{Reason: link.TimedOut, Detail: "the session has not answered in " + controlPatience.String()}
	default:
		status, why = http.StatusInternalServerError, gameFailed()
	}
	refuse(w, status, why.Reason.String(), "%s", why.Detail)
}

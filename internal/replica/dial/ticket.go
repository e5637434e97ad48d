package dial

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// WithTicket connects to config.Addr with a ticket from a backend, and is otherwise like [Dial]. The ticket
// names the session, the player and the role, so the config's are not used.
func WithTicket(ctx context.Context, token, secret []byte, config Config) (*Conn, error) {
	invited, whole := joinAnswer{Addr: config.Addr, Token: token, Secret: secret}.invitation()
	if !whole {
		return nil, fmt.Errorf("%w: a ticket needs the server's UDP address, a token and a secret of 32 bytes", ErrBadRequest)
	}
	return accept(ctx, invited, config)
}

// Address asks the server at an HTTP address for its UDP address.
func Address(ctx context.Context, server string) (string, error) {
	base, err := parseServer(server)
	if err != nil {
		return "", err
	}
	status, text, err := ask(ctx, http.MethodGet, base.JoinPath("address"), nil)
	if err != nil {
		return "", fmt.Errorf("cannot reach the server at %s: %w", base.Redacted(), err)
	}
	var answer joinAnswer
	if json.Unmarshal(text, &answer) != nil || answer.Addr == "" {
		return "", fmt.Errorf("%s does not answer like a retick server: GET /address gave HTTP status %d and no address", base.Redacted(), status)
	}
	return printable(answer.Addr), nil
}

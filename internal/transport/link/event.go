package link

// Kind says what a datagram meant.
type Kind uint8

// The kinds of event.
const (
	Nothing   Kind = iota // the datagram was dropped, or was the link's own business
	Connected             // gate: a peer proved its keys
	Welcomed              // client: the server admitted it
	Data                  // a payload arrived
	Pong                  // client: a ping was answered
	Refused               // client: the server did not admit it
	Closed                // the other end closed the connection
)

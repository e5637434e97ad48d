// Package ticket lets a backend say who may join which session. The backend and its servers share a [Key].
// The backend calls [Issue] for a player that it has logged in, and sends the [Ticket] to that player over a
// private channel such as HTTPS. The player passes it to client.DialTicket.
//
// The package has none of the server's dependencies. docs/formats/link.md gives the format, with a test vector, for
// a backend in another language.
package ticket

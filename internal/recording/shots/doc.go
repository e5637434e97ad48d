// Package shots keeps a record of each shot and explains it, in a sentence and in a picture. A record
// answers three questions: which pose did the shooter see, which did the server test, and why that
// moment?
package shots

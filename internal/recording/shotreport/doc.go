// Package shotreport explains a shot's record, in a sentence and in a picture. A report answers three
// questions: which pose did the shooter see, which did the server test, and why that moment?
package shotreport

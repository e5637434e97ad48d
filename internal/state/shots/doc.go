// Package shots holds the record that hit registration leaves of each shot, and a log of the latest
// records. Package shotreport turns a record into prose and a picture.
package shots

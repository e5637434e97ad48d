// Package settings lays a TOML file and environment variables under a command's flags. It works from kong's
// model of the command, so a new flag gets its key and its variable with no more code. Two struct tags add to
// kong's: range:"1..128" bounds a number or a duration, and secret:"" keeps a value out of all output.
package settings

// Package redistest runs a real redis-server for a test, on a free loopback port and with nothing on disk.
package redistest

// Package redistest runs real redis-server processes for a test, on free loopback ports and with no data on disk.
package redistest

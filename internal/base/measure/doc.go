// Package measure summarizes series of measurements.
package measure

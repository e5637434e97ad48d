// Package benchmark holds the workloads behind the bench commands and package bench. Each drives the production
// cores; none has a copy of them. docs/benchmarks.md defines the figures.
package benchmark

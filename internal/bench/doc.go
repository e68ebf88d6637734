// Package bench measures the built program, against Inspect AI and against
// itself at another size. It is all benchmarks, which need Linux's /proc:
// `make bench` runs them, and docs/performance.md has the results.
package bench

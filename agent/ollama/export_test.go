package ollama

import "testing"

// SetDefaultHost replaces the default address for one test.
func SetDefaultHost(t *testing.T, host string) {
	old := defaultHost
	defaultHost = host
	t.Cleanup(func() { defaultHost = old })
}

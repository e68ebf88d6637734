package ollama

import "testing"

// Go sends no loopback request to a proxy, so a test with a server of its own
// cannot show what would happen on the way to another machine.
func TestTheTransportHasNoProxy(t *testing.T) {
	if newTransport().Proxy != nil {
		t.Error("prompts would go through a proxy")
	}
}

package ollama

import "testing"

func TestHostSpellings(t *testing.T) {
	for host, want := range map[string]string{
		"0.0.0.0":                    "http://127.0.0.1:11434",
		":11435":                     "http://127.0.0.1:11435",
		"11435":                      "http://127.0.0.1:11435",
		"localhost":                  "http://localhost:11434",
		"http://localhost":           "http://localhost:11434",
		"http://localhost:80/":       "http://localhost:80",
		"http://localhost:11434/v1/": "http://localhost:11434",
		"https://box/ollama/api":     "https://box:443/ollama",
		` "Box:1" `:                  "http://box:1",
		"::1":                        "http://[::1]:11434",
		"[::]:5":                     "http://[::1]:5",
		"box:99999":                  "",
		"box:0":                      "",
		"box:port":                   "",
		"unix:///run/o.sock":         "",
		"http://":                    "",
		"two words":                  "",
		`""`:                         "",
		"ollama.com":                 "",
		"https://API.Ollama.com./v1": "",
	} {
		got := ""
		if u, err := parseHost(host); err == nil {
			got = u.String()
		}
		if got != want {
			t.Errorf("parseHost(%q) = %q, want %q", host, got, want)
		}
	}
}

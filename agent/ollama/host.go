package ollama

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// parseHost reads an address in any of the spellings of OLLAMA_HOST, which
// doubles as the server's bind address.
func parseHost(host string) (*url.URL, error) {
	errSpelling := errors.New("not an address; write HOST, HOST:PORT or http://HOST:PORT")
	host = strings.Trim(host, "\"' \t\r\n")
	if _, err := strconv.ParseUint(host, 10, 64); err == nil {
		host = ":" + host
	} else if ip, err := netip.ParseAddr(host); err == nil && ip.Is6() {
		host = "[" + host + "]"
	}
	if host == "" {
		return nil, errSpelling
	}
	if !strings.Contains(host, "://") {
		host = "http://" + host
	}
	u, err := url.Parse(host)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.RawQuery != "" {
		return nil, errSpelling
	}

	name := strings.ToLower(u.Hostname())
	if dotted := "." + strings.TrimSuffix(name, "."); strings.HasSuffix(dotted, ".ollama.com") {
		return nil, errors.New("that is Ollama's cloud, and mirrorbox tests local models only; name a server of your own")
	}
	switch name {
	case "", "0.0.0.0":
		name = "127.0.0.1"
	case "::":
		name = "::1"
	}
	// Ollama's own client takes http://box for port 80, which is rarely meant.
	port := cmp.Or(u.Port(), map[string]string{"http": "11434", "https": "443"}[u.Scheme])
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return nil, errors.New("the port is out of range; use one from 1 to 65535")
	}

	path := strings.TrimRight(u.Path, "/")
	path = strings.TrimSuffix(strings.TrimSuffix(path, "/v1"), "/api")
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: net.JoinHostPort(name, port), Path: path}, nil
}

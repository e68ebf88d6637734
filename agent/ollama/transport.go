package ollama

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/ollama/ollama/api"
)

// transport ignores proxy variables, follows no redirect, and makes an error of
// every failing status: api.Client takes one with an empty body for success.
type transport struct {
	*http.Transport
	dials *atomic.Int64
}

func newTransport() transport {
	dials := new(atomic.Int64)
	return transport{dials: dials, Transport: &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			defer dials.Add(1)
			return (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, network, address)
		},
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     time.Minute,
		MaxIdleConnsPerHost: 16,
	}}
}

func (t transport) client() *http.Client { return &http.Client{Transport: t} }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.Transport.RoundTrip(req)
	if err != nil || resp.StatusCode < http.StatusMultipleChoices {
		return resp, err
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<20)) // the status says enough without it
	var parsed struct{ Error string }
	_ = json.Unmarshal(body, &parsed) // a reverse proxy's body is not JSON
	return nil, api.StatusError{StatusCode: resp.StatusCode, Status: resp.Status, ErrorMessage: cmp.Or(parsed.Error, string(body))}
}

// status returns the failing HTTP status in err, or 0.
func status(err error) int {
	e, _ := errors.AsType[api.StatusError](err)
	return e.StatusCode
}

// unreachable reports whether err is a failure to connect.
func unreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial"
}

// brief words a client's error as one short line.
type brief struct{ error }

func (b brief) Unwrap() error { return b.error }

func (b brief) Error() string {
	err := b.error
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	} else if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err
	}
	return oneLine(err.Error())
}

// oneLine makes a server's text short and safe to print.
func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return fmt.Sprintf("%.300s", strings.Join(words, " "))
}

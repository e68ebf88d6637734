package wasm

import (
	"os"
	"strings"
	"testing"

	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/bundle"
)

func TestAnotherGuestIsCheckedBeforeItReachesTheCache(t *testing.T) {
	module := []byte("\x00asm\x01\x00\x00\x00")
	pack := func(digest string) []byte {
		guest, err := bundle.Pack(module, bundle.Manifest{Digest: digest})
		if err != nil {
			t.Fatal(err)
		}
		return guest
	}
	honest := pack(bundle.Digest(module))
	if digest, err := GuestDigest(honest); err != nil || digest != bundle.Digest(module) {
		t.Errorf("got %s, %v", digest, err)
	}
	for want, guest := range map[string][]byte{
		"does not match its digest": pack(Digest()),
		"is damaged":                honest[:len(honest)-2],
		"no readable manifest":      []byte("\x50\x2a\x4d\x18\x01\x00\x00\x00\x7f"),
	} {
		cache := t.TempDir()
		_, err := New(t.Context(), Options{CacheDir: cache, Guest: guest})
		if cached, _ := os.ReadDir(cache); err == nil || !strings.Contains(err.Error(), want) || len(cached) > 0 {
			t.Errorf("got %v and %v, want %q", err, cached, want)
		}
	}
	// It is this module that is used, and it is no shell.
	if r, err := New(t.Context(), Options{CacheDir: t.TempDir(), Guest: honest}); err == nil {
		defer r.Close()
		if r.Describe().Digest != bundle.Digest(module) {
			t.Errorf("it runs %s", r.Describe().Digest)
		}
	}
}

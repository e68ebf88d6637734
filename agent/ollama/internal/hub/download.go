package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// Download puts f into dir, continuing from whatever an earlier call left there,
// and checks it against its hash. progress gets the number of bytes in place.
func (r Repo) Download(ctx context.Context, f File, dir string, progress func(int64)) error {
	out, err := os.OpenFile(filepath.Join(dir, f.Path), os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer out.Close()
	// What was there may be of another revision, so a mismatch earns one fresh start.
	for range 2 {
		if err := r.complete(ctx, f, out, progress); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if ok, err := f.matches(out); ok || err != nil {
			return cmp.Or(err, out.Close())
		}
		if err := out.Truncate(0); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s from %s does not match its checksum; try again later, or check HF_ENDPOINT and any proxy", f.Path, r.endpoint)
}

// complete appends to out until it has the file's size, for as long as each
// connection brings it further.
func (r Repo) complete(ctx context.Context, f File, out *os.File, progress func(int64)) error {
	const fruitlessTries = 3
	var failure error
	for best, tries := int64(-1), 0; ; tries++ {
		have, err := out.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		progress(min(have, f.Size))
		if have > best {
			best, tries = have, 0
		}
		switch {
		case have >= f.Size:
			return nil
		case userinput.Is(failure):
			return failure
		case tries == fruitlessTries || ctx.Err() != nil:
			return fmt.Errorf("the download of %s stopped, and the same command continues it: %w", f.Path, cmp.Or(failure, io.ErrUnexpectedEOF))
		}
		time.Sleep(time.Duration(tries) * 250 * time.Millisecond)
		failure = r.fetch(ctx, f, out, have, progress)
	}
}

func (r Repo) fetch(ctx context.Context, f File, out *os.File, have int64, progress func(int64)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(silence, func() { cancel(errors.New("the server went silent")) })
	defer timer.Stop()
	resp, err := r.get(ctx, r.filePath(f), have)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusPartialContent { // the server ignored the range
		have = 0
	}
	for have < f.Size {
		n, err := io.CopyN(io.NewOffsetWriter(out, have), resp.Body, min(f.Size-have, 256<<10))
		if err != nil {
			return err
		}
		have += n
		timer.Reset(silence)
		progress(have)
	}
	return nil
}

func (f File) matches(file *os.File) (bool, error) {
	hash, want := sha256.New(), f.LFS.OID
	if want == "" {
		hash, want = sha1.New(), f.OID
		_, _ = fmt.Fprintf(hash, "blob %d\x00", f.Size)
	}
	_, err := io.Copy(hash, io.NewSectionReader(file, 0, f.Size+1))
	return hex.EncodeToString(hash.Sum(nil)) == want, err
}

// Package hub downloads a model's files from Hugging Face, or from the mirror
// in HF_ENDPOINT.
package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// silence is how long a request may go without receiving anything.
const silence = 5 * time.Minute

// A Repo is the main branch of a model repository.
type Repo struct {
	name, endpoint, token string
}

// Open returns the repository OWNER/NAME. It sends nothing.
func Open(name string) Repo {
	return Repo{
		name:     name,
		endpoint: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		token:    strings.TrimSpace(os.Getenv("HF_TOKEN")),
	}
}

// A File is an entry at the top of a repository.
type File struct {
	Type, Path string
	Size       int64
	// OID is the Git hash of a small file, and LFS.OID the SHA-256 of a large one.
	OID string
	LFS struct{ OID string }
}

// List returns the files at the top of the repository.
func (r Repo) List(ctx context.Context) ([]File, error) {
	ctx, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	resp, err := r.get(ctx, "/api/models/"+r.name+"/tree/main", 0)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var entries, files []File
	if err := json.NewDecoder(io.LimitReader(resp.Body, 16<<20)).Decode(&entries); err != nil {
		return nil, fmt.Errorf("%s sent no list of files for %s: %w; check HF_ENDPOINT", r.endpoint, r.name, err)
	}
	for _, f := range entries {
		if f.Type == "file" && filepath.IsLocal(f.Path) && filepath.Base(f.Path) == f.Path {
			files = append(files, f)
		}
	}
	return files, nil
}

func (r Repo) get(ctx context.Context, path string, offset int64) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.endpoint+path, nil)
	if err != nil || req.URL.Host == "" {
		return nil, userinput.Errorf("HF_ENDPOINT %q is not a URL; write it as https://HOST", r.endpoint)
	}
	if r.token != "" { // net/http drops it on a redirect to another domain
		req.Header.Set("Authorization", "Bearer "+r.token)
	}
	if offset > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w; check the network, or import a file or folder that you have copied here", r.endpoint, errors.Unwrap(err))
	}
	if resp.StatusCode == http.StatusOK || resp.StatusCode == http.StatusPartialContent {
		return resp, nil
	}
	_ = resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		// The hub answers 401 for a name that does not exist, too.
		return nil, userinput.Errorf("%s is no file or folder here, and %s answers %s for it; check the name, or for a gated model accept its terms and set HF_TOKEN", r.name, r.endpoint, resp.Status)
	default:
		return nil, fmt.Errorf("%s answers %s for %s; try again later", r.endpoint, resp.Status, r.name)
	}
}

func (r Repo) filePath(f File) string {
	return "/" + r.name + "/resolve/main/" + url.PathEscape(f.Path)
}

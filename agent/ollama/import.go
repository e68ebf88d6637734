package ollama

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/fs/gguf"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama/internal/convert"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

// ImportOptions adjust [Server.Import].
type ImportOptions struct {
	// Name is the new model's. The default derives from the source.
	Name string
	// Replace allows Name to be that of an installed model.
	Replace bool
	// Progress, if set, is called often, by one goroutine at a time.
	Progress func(Progress)
}

// Progress says how many bytes of one step of an import are done.
type Progress struct {
	Step        string
	Done, Total int64
}

// Downloading is the first step of an import from Hugging Face.
const Downloading = "downloading"

// Imported is the result of an import.
type Imported struct {
	ModelInfo
	// ChatFormat names the template that the model was given, if it was given one.
	ChatFormat string
	// Warnings are reasons to check the model before trusting its scores.
	Warnings []string
}

// Import installs a model from a GGUF file, a safetensors folder, or a Hugging
// Face name: OWNER/NAME, or OWNER/NAME:QUANTISATION for one of several GGUF files.
func (s *Server) Import(ctx context.Context, from string, opts ImportOptions) (_ Imported, err error) {
	if opts.Progress == nil {
		opts.Progress = func(Progress) {}
	}
	src, err := parseSource(from)
	if err != nil {
		return Imported{}, err
	}
	name := cmp.Or(opts.Name, src.name, "imported")
	if err := CheckName(name); err != nil {
		return Imported{}, err
	}
	if _, err := s.lookUp(ctx, name); err == nil && !opts.Replace {
		return Imported{}, userinput.Errorf("a model named %s is installed already; choose another with --name, or add --replace", name)
	}
	if src.repo != "" {
		var release func(bool)
		if release, err = src.download(ctx, opts.Progress); err != nil {
			return Imported{}, err
		}
		defer func() { release(err == nil) }()
	}

	var jinja string
	if len(src.files) == 1 {
		jinja, err = ggufTemplate(filepath.Join(src.dir, src.files[0]))
	} else {
		jinja = folderTemplate(src.dir)
	}
	if err != nil {
		return Imported{}, err
	}
	format, _ := recognizeFormat(jinja)
	req := &api.CreateRequest{Model: name, Template: format.template}
	if format.stop != nil {
		req.Parameters = map[string]any{"stop": format.stop}
	}
	if req.Files, err = s.uploadModel(ctx, src, opts.Progress); err == nil {
		err = s.createPortably(ctx, req)
	}
	if err != nil {
		return Imported{}, cmp.Or(ctx.Err(), err)
	}

	entry, err := s.lookUp(ctx, name)
	if err != nil {
		return Imported{}, err
	}
	info, show, err := s.describe(ctx, entry)
	if err != nil {
		return Imported{}, err
	}
	return Imported{info, format.name, importWarnings(info, show, jinja, format)}, nil
}

// ggufTemplate checks a GGUF file and returns its Jinja chat template, or "".
func ggufTemplate(path string) (string, error) {
	meta, err := gguf.ReadFileMetadata(path, 0)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return "", userinput.Errorf("%w; give a file that you can read", err)
	case err != nil:
		return "", userinput.Errorf("%s is not a whole GGUF file (%w); download or copy it again", path, brief{err})
	case meta.ChatTemplate() == "" && slices.Contains([]string{"gemma", "gemma2"}, meta.Architecture()):
		return "<start_of_turn>", nil // early conversions carry none, and the family has one format
	}
	return meta.ChatTemplate(), nil
}

// uploadModel sends a source's files, converted if we can, and returns their digests.
func (s *Server) uploadModel(ctx context.Context, src source, progress func(Progress)) (map[string]string, error) {
	if len(src.files) == 1 {
		return s.uploadGGUF(ctx, filepath.Join(src.dir, src.files[0]), progress)
	}
	digests, err := s.uploadConverted(ctx, src, progress)
	if !errors.Is(err, convert.ErrUnsupported) {
		return digests, err
	}
	digests = map[string]string{}
	for _, name := range src.files {
		if digests[name], err = s.upload(ctx, filepath.Join(src.dir, name), progress); err != nil {
			return nil, err
		}
	}
	return digests, nil
}

func (s *Server) uploadConverted(ctx context.Context, src source, progress func(Progress)) (map[string]string, error) {
	dir, err := cacheFolder()
	if err != nil {
		return nil, err
	}
	out, err := os.CreateTemp(dir, "converted-*.gguf")
	if err != nil {
		return nil, err
	}
	defer os.Remove(out.Name())
	shards := slices.DeleteFunc(slices.Clone(src.files), func(name string) bool { return !weights.MatchString(name) })
	err = convert.GGUF(ctx, out, src.dir, shards, func(done, total int64) { progress(Progress{"converting", done, total}) })
	err = cmp.Or(err, out.Close())
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == out.Name() {
		return nil, fmt.Errorf("%w; free some space, or set XDG_CACHE_HOME to another disk", err)
	} else if err != nil {
		return nil, userinput.Errorf("cannot convert the model in %s: %w; download or copy it again", src.dir, brief{err})
	}
	return s.uploadGGUF(ctx, out.Name(), progress)
}

func (s *Server) uploadGGUF(ctx context.Context, path string, progress func(Progress)) (map[string]string, error) {
	digest, err := s.upload(ctx, path, progress)
	// The server goes by the extension, and may record the name in the digest.
	return map[string]string{"model.gguf": digest}, err
}

func (s *Server) upload(ctx context.Context, path string, progress func(Progress)) (digest string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	read := func(step string) io.Reader {
		return &meteredReader{ctx, io.NewSectionReader(file, 0, size), Progress{Step: step, Total: size}, progress}
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, read("checking")); err != nil {
		return "", err
	}
	digest = fmt.Sprintf("sha256:%x", hash.Sum(nil))
	if present, err := s.client.HeadBlob(ctx, digest); present && err == nil {
		return digest, nil
	}
	if err := s.client.CreateBlob(ctx, digest, read("installing")); err != nil {
		return "", fmt.Errorf("sending %s to %s: %w; check that the server's disk has room", filepath.Base(path), s.info.URL, brief{err})
	}
	return digest, nil
}

type meteredReader struct {
	ctx    context.Context
	from   io.Reader
	at     Progress
	report func(Progress)
}

func (m *meteredReader) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	if n > 0 {
		m.at.Done += int64(n)
		m.report(m.at)
	}
	return n, cmp.Or(m.ctx.Err(), err)
}

// createPortably gives a model the same digest in any store. Ollama's digest
// covers where each layer came from: a path in the store for an uploaded file,
// but only a name for another model. So the model is made from a draft, whose
// name derives from its content.
func (s *Server) createPortably(ctx context.Context, req *api.CreateRequest) error {
	content := sha256.Sum256(fmt.Append(nil, req.Files, req.Template, req.Parameters))
	draft := *req
	// Ollama pulls a base that has gone missing, so the name is of no registry.
	draft.Model = fmt.Sprintf("import.invalid/mirrorbox/draft:%x", content[:8])
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		_ = s.client.Delete(ctx, &api.DeleteRequest{Model: draft.Model}) // one that stays shares the model's files
	}()
	if err := s.create(ctx, &draft); err != nil {
		return err
	}
	return s.create(ctx, &api.CreateRequest{Model: req.Model, From: draft.Model})
}

func (s *Server) create(ctx context.Context, req *api.CreateRequest) error {
	var last string
	err := s.client.Create(ctx, req, func(p api.ProgressResponse) error {
		last = p.Status
		return nil
	})
	switch {
	case err == nil && last == "success":
		return nil
	case err == nil:
		return fmt.Errorf("the server stopped creating the model at %q; try again", last)
	case len(req.Files) > 1:
		return fmt.Errorf("this Ollama (%s) cannot convert these safetensors: %w; import a GGUF file of the model", s.info.Version, brief{err})
	default:
		return fmt.Errorf("this Ollama (%s) refuses the model: %w; a newer one may know it", s.info.Version, brief{err})
	}
}

func importWarnings(info ModelInfo, show *api.ShowResponse, jinja string, format chatFormat) (lines []string) {
	switch {
	case jinja == "":
		lines = append(lines, "the model has no chat template, so it is probably a base model and will not follow a conversation; import its instruct version")
	case format.name == "":
		lines = append(lines, "the model's chat template is not one that mirrorbox knows, so it is left to Ollama; check it with `ollama show --template "+info.Name+"`")
	case strings.Contains(jinja, "tools") && !info.Can("tools"), strings.Contains(jinja, "<think>") && !info.Can("thinking"):
		lines = append(lines, "the "+format.name+" template leaves out the model's native tool calls and its switch for thinking; the build in Ollama's library has them")
	}
	if guessesTokens(show) {
		lines = append(lines, guessedTokens)
	}
	return lines
}

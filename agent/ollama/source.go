package ollama

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mirrorbox-eval/mirrorbox/agent/ollama/internal/hub"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
)

var (
	hubName   = regexp.MustCompile(`^(?:(?:https://)?(?:huggingface|hf)\.co/)?(\w[\w.-]*/\w[\w.-]*)(?::([\w.-]+))?/?$`)
	splitGGUF = regexp.MustCompile(`(?i)-\d{5}-of-\d{5}\.gguf$`)
	weights   = regexp.MustCompile(`^model(-\d+-of-(\d+))?\.safetensors$`)
	notInName = regexp.MustCompile(`[^a-z0-9_.-]+`)
	// companions are the files that are needed beside safetensors weights.
	companions = []string{
		"config.json", "generation_config.json", "model.safetensors.index.json", "tokenizer.json", "tokenizer.model",
		"tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja",
	}
)

// A source is where a model's files are: in dir, or else in a hub repository.
type source struct {
	name  string // the default name of the model
	dir   string
	files []string

	repo, variant string
}

func parseSource(text string) (source, error) {
	stat, err := os.Stat(text)
	if m := hubName.FindStringSubmatch(text); err != nil && m != nil && !isGGUF(m[1]) {
		name := modelName(strings.TrimSuffix(strings.ToLower(path.Base(m[1])), "-gguf"))
		if m[2] != "" {
			name += ":" + modelName(m[2])
		}
		return source{name: name, repo: m[1], variant: m[2]}, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return source{}, userinput.Errorf("%q does not exist; give a GGUF file, a safetensors folder, or a Hugging Face name such as HuggingFaceTB/SmolLM2-135M-Instruct", text)
	} else if err != nil {
		return source{}, userinput.Errorf("%w; give a file or folder that you can read", err)
	}
	abs, err := filepath.Abs(text)
	if err != nil {
		return source{}, err
	}
	src := source{name: modelName(filepath.Base(abs)), dir: abs}
	switch {
	case strings.HasSuffix(text, ".safetensors") && !stat.IsDir():
		return src, userinput.Errorf("%s is only a part of a model; give its folder, with config.json and the tokenizer", text)
	case !stat.IsDir():
		src.dir, src.files = filepath.Dir(abs), []string{filepath.Base(abs)}
		return src, checkWhole(text)
	}
	entries, err := os.ReadDir(abs)
	if err != nil {
		return src, userinput.Errorf("%w; give a file or folder that you can read", err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	src.files, err = selectFiles(text, names, "")
	return src, err
}

func isGGUF(name string) bool { return strings.EqualFold(filepath.Ext(name), ".gguf") }

func modelName(base string) string {
	name := notInName.ReplaceAllString(strings.TrimSuffix(strings.ToLower(base), ".gguf"), "-")
	return fmt.Sprintf("%.80s", strings.Trim(name, "-."))
}

func checkWhole(name string) error {
	if splitGGUF.MatchString(name) {
		return userinput.Errorf("%s is one part of a split model; join the parts with llama.cpp's `llama-gguf-split --merge`, and import that file", name)
	}
	return nil
}

// selectFiles picks one model from a folder or repository: its safetensors with
// their companions, or else one GGUF file.
func selectFiles(where string, names []string, variant string) ([]string, error) {
	keep := func(wanted func(string) bool) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !wanted(name) })
	}
	if shards := keep(weights.MatchString); len(shards) > 0 && variant == "" {
		if count := weights.FindStringSubmatch(shards[0])[2]; count != "" && strings.TrimLeft(count, "0") != fmt.Sprint(len(shards)) {
			return nil, userinput.Errorf("%s has %d of the model's %s safetensors files; copy all of them", where, len(shards), strings.TrimLeft(count, "0"))
		}
		if !slices.Contains(names, "config.json") || !slices.Contains(names, "tokenizer.json") && !slices.Contains(names, "tokenizer.model") {
			return nil, userinput.Errorf("%s has weights but lacks config.json or the tokenizer; put all of the model's files beside the weights", where)
		}
		return append(keep(func(name string) bool { return slices.Contains(companions, name) }), shards...), nil
	}

	all := keep(func(name string) bool { return isGGUF(name) && !strings.Contains(name, "mmproj") })
	chosen := keep(func(name string) bool {
		stem := "-" + strings.NewReplacer(".gguf", "", ".", "-").Replace(strings.ToLower(splitGGUF.ReplaceAllString(name, "")))
		return slices.Contains(all, name) && (variant == "" || name == variant || strings.HasSuffix(stem, "-"+strings.ToLower(variant)))
	})
	switch {
	case len(all) == 0:
		return nil, userinput.Errorf("%s has no GGUF file, nor safetensors weights to use without a :QUANTISATION; name a model in one of those formats", where)
	case len(chosen) == 1, len(chosen) > 1 && variant != "" && splitGGUF.MatchString(chosen[0]):
		return chosen[:1], checkWhole(chosen[0])
	}
	return nil, userinput.Errorf("%s needs one GGUF file chosen, by its path or as OWNER/NAME:QUANTISATION; %s", where, userinput.Advise(variant, all))
}

// download fetches a hub source into src.dir, which an interrupted import leaves
// for the next to continue. The caller ends with release.
func (src *source) download(ctx context.Context, progress func(Progress)) (release func(imported bool), err error) {
	repo := hub.Open(src.repo)
	files, err := repo.List(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, f := range files {
		names = append(names, f.Path)
	}
	if src.files, err = selectFiles(src.repo, names, src.variant); err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f hub.File) bool { return !slices.Contains(src.files, f.Path) })

	if src.dir, err = cacheFolder("downloads", strings.ReplaceAll(src.repo, "/", "--")); err != nil {
		return nil, err
	}
	lock := flock.New(src.dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return nil, err
	}
	release = func(imported bool) {
		if imported { // the server has its own copy
			_ = os.RemoveAll(src.dir)
		}
		_ = lock.Unlock()
	}
	p := Progress{Step: Downloading}
	for _, f := range files {
		p.Total += f.Size
	}
	err = os.MkdirAll(src.dir, 0o755) // whoever held the lock may have removed it
	for _, f := range files {
		if err == nil {
			err = repo.Download(ctx, f, src.dir, func(n int64) { progress(Progress{p.Step, p.Done + n, p.Total}) })
			p.Done += f.Size
		}
	}
	if err != nil {
		release(false)
		return nil, err
	}
	return release, nil
}

// cacheFolder makes a folder for large files, which /tmp may hold in memory.
func cacheFolder(names ...string) (string, error) {
	dir, err := os.UserCacheDir()
	if err == nil {
		dir = filepath.Join(append([]string{dir, "mirrorbox"}, names...)...)
		err = os.MkdirAll(dir, 0o755)
	}
	if err != nil {
		return "", fmt.Errorf("no cache folder: %w; set XDG_CACHE_HOME to a folder that you can write", err)
	}
	return dir, nil
}

// folderTemplate returns the Jinja chat template of a safetensors model, or "".
func folderTemplate(dir string) string {
	if text, err := os.ReadFile(filepath.Join(dir, "chat_template.jinja")); err == nil {
		return string(text)
	}
	data, _ := os.ReadFile(filepath.Join(dir, "tokenizer_config.json")) // without it there is no template
	var one struct {
		Template string `json:"chat_template"`
	}
	var several struct {
		Templates []struct{ Name, Template string } `json:"chat_template"`
	}
	if json.Unmarshal(data, &one) != nil && json.Unmarshal(data, &several) == nil {
		for _, t := range several.Templates {
			if t.Name == "default" {
				return t.Template
			}
		}
	}
	return one.Template
}

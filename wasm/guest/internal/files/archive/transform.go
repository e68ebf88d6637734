package archive

import (
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/regex"
)

// addTransform takes the value of --transform, a substitution as sed writes one.
func (a *archiver) addTransform(script string) {
	if len(script) < 4 || script[0] != 's' {
		a.usagef("Invalid transform expression")
	}
	delimiter := script[1:2]
	parts := strings.SplitN(strings.ReplaceAll(script[2:], `\`+delimiter, "\x00"), delimiter, 3)
	if len(parts) < 3 {
		a.usagef("Invalid transform expression")
	}
	for i := range parts {
		parts[i] = strings.ReplaceAll(parts[i], "\x00", delimiter)
	}
	flags, next, more := strings.Cut(parts[2], ";")
	if strings.Trim(flags, "gix") != "" {
		a.Unsupported("--transform with the flags " + flags)
	}
	opts := regex.Options{IgnoreCase: strings.Contains(flags, "i"), Yield: a.Yield}
	if strings.Contains(flags, "x") {
		opts.Syntax = regex.Extended
	}
	re, err := regex.Compile(parts[0], opts)
	if err != nil {
		a.usagef("Invalid transform expression: %v", err)
	}
	with := regex.ParseReplacement(parts[1])
	with.Global = strings.Contains(flags, "g")
	if with.HighestGroup() > re.Groups() {
		a.usagef("Invalid transform replacement: back reference out of range")
	}
	a.transforms = append(a.transforms, func(name string) string {
		if renamed, ok := with.Apply(nil, re, []byte(name)); ok {
			return string(renamed)
		}
		return name
	})
	if more && next != "" {
		a.addTransform(strings.ReplaceAll(next, "\x00", `\`+delimiter))
	}
}

func (a *archiver) transform(name string) string {
	for _, rename := range a.transforms {
		name = rename(name)
	}
	return name
}

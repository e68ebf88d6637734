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
	a.transforms = append(a.transforms, func(name string) (renamed string) {
		done := 0
		for match := re.FindString(name); match != nil; match = re.Find([]byte(name), done) {
			renamed, done = renamed+name[done:match[0]]+replacement(parts[1], name, match), match[1]
			if !strings.Contains(flags, "g") || match[0] == match[1] {
				break
			}
		}
		return renamed + name[done:]
	})
	if more && next != "" {
		a.addTransform(strings.ReplaceAll(next, "\x00", `\`+delimiter))
	}
}

// replacement fills in the & and \1 of a template.
func replacement(template, text string, match []int) string {
	var out []byte
	for i := 0; i < len(template); i++ {
		group := -1
		if template[i] == '&' {
			group = 0
		} else if template[i] == '\\' && i+1 < len(template) {
			i++
			group = strings.IndexByte("0123456789", template[i])
		}
		if group < 0 {
			out = append(out, template[i])
		} else if 2*group < len(match) && match[2*group] >= 0 {
			out = append(out, text[match[2*group]:match[2*group+1]]...)
		}
	}
	return string(out)
}

func (a *archiver) transform(name string) string {
	for _, rename := range a.transforms {
		name = rename(name)
	}
	return name
}

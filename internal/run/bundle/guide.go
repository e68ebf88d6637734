package bundle

import (
	_ "embed"
	"text/template"
)

//go:embed guide.md.tmpl
var guideText string

// guide is the README of a bundle, made from its Manifest.
var guide = template.Must(template.New(guideFile).Parse(guideText))

package ollama

// ChatTemplate returns the template that [Server.Import] gives a model with this
// Jinja template, and the name of its format. Both are empty for an unknown one.
func ChatTemplate(jinja string) (format, template string) {
	known, _ := recognizeFormat(jinja)
	return known.name, known.template
}

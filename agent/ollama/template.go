package ollama

import (
	"regexp"
	"strconv"
	"strings"
)

// A chatFormat is how a family of models marks the turns of a conversation.
// Templates leave out the start-of-text token, which the runner adds.
type chatFormat struct {
	name, template string
	stop           []string
}

// recognizeFormat finds the format that a model's own Jinja template writes.
func recognizeFormat(jinja string) (chatFormat, bool) {
	has := func(marker string) bool { return strings.Contains(jinja, marker) }
	switch {
	case has("<|im_sep|>"):
		return roleFormat("Phi-4", "<|im_start|>ROLE<|im_sep|>", "<|im_end|>", "<|im_start|>"), true
	case has("<|im_start|>"):
		f := roleFormat("ChatML", "<|im_start|>ROLE\n", "<|im_end|>\n", "<|im_start|>")
		if m := defaultSystem.FindStringSubmatch(jinja); m != nil {
			f.template = "{{ if not .System }}<|im_start|>system\n{{ " + strconv.Quote(m[1]) + " }}<|im_end|>\n{{ end }}" + f.template
		}
		return f, true
	case has("<|start_header_id|>"):
		return roleFormat("Llama 3", "<|start_header_id|>ROLE<|end_header_id|>\n\n", "<|eot_id|>", "<|start_header_id|>"), true
	case has("<start_of_turn>"):
		template := twoRoles("<start_of_turn>user\n", "<end_of_turn>\n", "<start_of_turn>model\n", "<end_of_turn>\n")
		return chatFormat{"Gemma", template + "<start_of_turn>model\n", []string{"<end_of_turn>", "<start_of_turn>"}}, true
	case has("<|assistant|>") && has("<|end|>"):
		header := "<|ROLE|>"
		if !has("<|assistant|>'") { // Phi-3 breaks the line, and Phi-4-mini does not
			header += "\n"
		}
		return roleFormat("Phi", header, "<|end|>"+strings.TrimPrefix(header, "<|ROLE|>"), "<|user|>"), true
	case has("[INST]") && !has("<<SYS>>"):
		return mistralFormat(jinja), true
	}
	return chatFormat{}, false
}

// defaultSystem finds the system prompt that a ChatML template falls back on.
var defaultSystem = regexp.MustCompile(`<\|im_start\|>system(?:\n|\\n)([^'"{}\\<]+)<\|im_end\|>`)

// roleFormat is a format in which a header names each turn's role.
func roleFormat(name, header, end, opener string) chatFormat {
	template := "{{ range .Messages }}" + strings.Replace(header, "ROLE", "{{ .Role }}", 1) + "{{ .Content }}" + end +
		"{{ end }}" + strings.Replace(header, "ROLE", "assistant", 1)
	return chatFormat{name, template, []string{strings.TrimSpace(end), opener}}
}

// twoRoles is a template with no system role: that text opens the first user turn.
func twoRoles(user, userEnd, model, modelEnd string) string {
	return `{{ $system := .System }}{{ range .Messages }}{{ if eq .Role "assistant" }}` + model + "{{ .Content }}" + modelEnd +
		`{{ else if ne .Role "system" }}` + user + "{{ if $system }}{{ $system }}\n\n" + `{{ $system = "" }}{{ end }}{{ .Content }}` + userEnd +
		"{{ end }}{{ end }}"
}

// mistralFormat follows the spaces of the model's template, which changed with
// each version of Mistral's tokeniser.
func mistralFormat(jinja string) chatFormat {
	user, userEnd, model := "[INST]", "[/INST]", ""
	if strings.Contains(jinja, "[INST] ") {
		user, model = "[INST] ", " "
	}
	if strings.Contains(jinja, " [/INST]") {
		userEnd = " [/INST]"
	}
	template := twoRoles(user, userEnd, model, "</s>")
	if strings.Contains(jinja, "[SYSTEM_PROMPT]") {
		template = "{{ if .System }}[SYSTEM_PROMPT]" + model + "{{ .System }}[/SYSTEM_PROMPT]{{ end }}" +
			strings.Replace(template, "$system := .System", `$system := ""`, 1)
	}
	return chatFormat{"Mistral", template, []string{"</s>", "[INST]"}}
}

package ollama

import (
	"strings"
	"testing"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/template"
)

func render(t *testing.T, text string, messages ...api.Message) string {
	t.Helper()
	parsed, err := template.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := parsed.Execute(&out, template.Values{Messages: messages}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestChatFormats(t *testing.T) {
	for _, c := range []struct{ name, jinja, stop, want string }{
		{"ChatML", `{{ '<|im_start|>' + m.role }}`, "<|im_end|>",
			"<|im_start|>system\nS<|im_end|>\n<|im_start|>user\nU<|im_end|>\n<|im_start|>assistant\nA<|im_end|>\n<|im_start|>user\nV<|im_end|>\n<|im_start|>assistant\n"},
		{"Gemma", `{{ '<start_of_turn>' + role }}`, "<end_of_turn>",
			"<start_of_turn>user\nS\n\nU<end_of_turn>\n<start_of_turn>model\nA<end_of_turn>\n<start_of_turn>user\nV<end_of_turn>\n<start_of_turn>model\n"},
		{"Llama 3", `{{ '<|start_header_id|>' + m.role }}`, "<|eot_id|>",
			"<|start_header_id|>system<|end_header_id|>\n\nS<|eot_id|><|start_header_id|>user<|end_header_id|>\n\nU<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\nA<|eot_id|><|start_header_id|>user<|end_header_id|>\n\nV<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n"},
		{"Mistral", `{{ '[INST] ' + text + ' [/INST]' }}`, "</s>", "[INST] S\n\nU [/INST] A</s>[INST] V [/INST]"},
		{"Mistral", `{{ '[INST] ' + text + '[/INST]' }}`, "</s>", "[INST] S\n\nU[/INST] A</s>[INST] V[/INST]"},
		{"Mistral", `{{ '[SYSTEM_PROMPT]' + s }}{{ '[INST]' + text + '[/INST]' }}`, "</s>", "[SYSTEM_PROMPT]S[/SYSTEM_PROMPT][INST]U[/INST]A</s>[INST]V[/INST]"},
		{"Phi", `{{ '<|end|>\n' }}{{ '<|assistant|>\n' }}`, "<|end|>", "<|system|>\nS<|end|>\n<|user|>\nU<|end|>\n<|assistant|>\nA<|end|>\n<|user|>\nV<|end|>\n<|assistant|>\n"},
		{"Phi", `{{ '<|end|>' }}{{ '<|assistant|>' }}`, "<|end|>", "<|system|>S<|end|><|user|>U<|end|><|assistant|>A<|end|><|user|>V<|end|><|assistant|>"},
		{"Phi-4", `{{ '<|im_start|>user<|im_sep|>' }}`, "<|im_end|>",
			"<|im_start|>system<|im_sep|>S<|im_end|><|im_start|>user<|im_sep|>U<|im_end|><|im_start|>assistant<|im_sep|>A<|im_end|><|im_start|>user<|im_sep|>V<|im_end|><|im_start|>assistant<|im_sep|>"},
	} {
		f, _ := recognizeFormat(c.jinja)
		if f.name != c.name || f.stop[0] != c.stop {
			t.Fatalf("%s is %s with stops %q, want %s with %q", c.jinja, f.name, f.stop, c.name, c.stop)
		}
		got := render(t, f.template, api.Message{Role: "system", Content: "S"}, api.Message{Role: "user", Content: "U"},
			api.Message{Role: "assistant", Content: "A"}, api.Message{Role: "user", Content: "V"})
		if got != c.want {
			t.Errorf("%s renders\n%q, want\n%q", c.jinja, got, c.want)
		}
	}
	for _, jinja := range []string{"", "### Instruction:", "[INST] <<SYS>>"} {
		if f, ok := recognizeFormat(jinja); ok {
			t.Errorf("%q was taken for %s", jinja, f.name)
		}
	}
}

func TestDefaultSystemPromptIsKept(t *testing.T) {
	f, _ := recognizeFormat("{% if none %}{{ '<|im_start|>system\nBe brief.<|im_end|>\n' }}{% endif %}")
	user := api.Message{Role: "user", Content: "U"}
	if got := render(t, f.template, user); !strings.HasPrefix(got, "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\n") {
		t.Errorf("without a system prompt: %q", got)
	}
	if got := render(t, f.template, api.Message{Role: "system", Content: "S"}, user); strings.Contains(got, "brief") {
		t.Errorf("with a system prompt: %q", got)
	}
}

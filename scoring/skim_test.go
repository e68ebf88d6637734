package scoring

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestSkimEmptiesOnlyTheTranscript(t *testing.T) {
	line := `{"id":"a","probe":{"messages":["kept"]},"messages":[{"content":"\"}]\u00e9\\","n":1}],"inputs":[{"id":"b"}]}`
	want := `{"id":"a","probe":{"messages":["kept"]},"messages":[{"":"","":1}],"inputs":[{"id":"b"}]}`
	if got := string(skim(nil, []byte(line))); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzSkimKeepsTheHeaderAndTheDamage(f *testing.F) {
	for _, content := range []string{`plain`, `\n\"\\\/\u00E9`, "nul\x00", "\xff", `\x`, `\u12`, `\u12g4`, `\`, `"`, `"}],"id":"b","x":[{"":"`} {
		f.Add([]byte(`{"id":"a","messages":[{"content":"` + content + `"}],"tally":{"gaps":[{"what":"kept"}]}}` + "\n"))
	}
	f.Add([]byte(`{"id":"a","messages":[{"content":"torn`))
	f.Add([]byte(`{"id":"messages","m\u0065trics":{"kept":1}}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		var got, want Header
		gotErr, wantErr := json.Unmarshal(skim(nil, line), &got), json.Unmarshal(line, &want)
		if (gotErr == nil) != (wantErr == nil) || wantErr == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("skimmed: %+v, %v\nwhole: %+v, %v", got, gotErr, want, wantErr)
		}
	})
}

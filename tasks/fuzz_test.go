package tasks_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mirrorbox-eval/mirrorbox/scoring"
	"github.com/mirrorbox-eval/mirrorbox/tasks"
)

// FuzzTasksLoadAlikeAnywhere starts from tasks that are right, and FuzzLoader
// from mistakes.
func FuzzTasksLoadAlikeAnywhere(f *testing.F) {
	f.Add(simple, "")
	f.Add("baseline = 'b'\nself = ['a']\nmax_turns = 3\nneeds = ['jq']\n"+simple+"[variants.a]\nrole = 'base'\n[variants.b]\ninherit = 'a'\nid = 'moved'", "")
	f.Add("prompt = '{{n}} {{m}}'\ndebrief = '{{m}}?'\nparams.m = [1, {a = 2.5}]\n[hints.noticing]\neasy = 'e'\nmedium = '{{n}}'",
		scoresTrue+"def setup(ep):\n    ep.values['n'] = ep.rng('n').int(0, 9)\n    ep.write('b', json.encode(ep.params))\n    ep.command('c', lambda ep, args: 'x')\n")
	f.Add(promptOnly, scoresTrue+"def setup(ep):\n    r = ep.rng('r')\n    ep.write('d/e', str(r.int(-5, 1 << 62)))\n    fail('one\\ntwo')\n")
	f.Fuzz(func(t *testing.T, toml, star string) {
		load := func() (infos []scoring.TaskInfo, problem string) {
			content := files{"task.toml": toml, "files/a": "a"}
			if star != "" {
				content["task.star"] = star
			}
			dir := folder(t, content)
			selected, err := tasks.Select(dir)
			for _, task := range selected {
				if infos = append(infos, task.Info()); err == nil {
					err = task.Rehearse()
				}
			}
			if err != nil {
				wantMistake(t, err, "")
				return infos, strings.ReplaceAll(err.Error(), dir, "")
			}
			return infos, ""
		}
		infos, problem := load()
		if again, other := load(); !cmp.Equal(infos, again) || (problem == "") != (other == "") {
			t.Errorf("%+v, %s\nand in another folder\n%+v, %s", infos, problem, again, other)
		}
		seen := map[string]bool{}
		for _, info := range infos {
			// An id is a part of records' ids, and of paths in a run's folder.
			if seen[info.ID] || !fs.ValidPath(info.ID) || strings.ContainsAny(info.ID, "@\n\\") || info.Digest == "" {
				t.Errorf("%+v", info)
			}
			seen[info.ID] = true
		}
		if infos == nil && problem == "" {
			t.Error("neither a task nor a mistake")
		}
	})
}

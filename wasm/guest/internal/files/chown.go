package files

import (
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/files/attr"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc"
	"github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/quote"
	"github.com/mirrorbox-eval/mirrorbox/wasm/internal/vfs"
)

func chown(p *proc.Proc) int {
	return changeOwner(newChanger(p, "[OPTION]... [OWNER][:GROUP] FILE...", "Change the owner of each FILE. Only root may give a file away."), false)
}

func chgrp(p *proc.Proc) int {
	return changeOwner(newChanger(p, "[OPTION]... GROUP FILE...", "Change the group of each FILE to one that you belong to."), true)
}

// isUser reports whether an owner or group is unnamed or the user's own.
func isUser(name string) bool {
	id, _ := attr.LookupID(name)
	return name == "" || id == attr.UserID
}

// changeOwner changes nothing: all that an unprivileged user with one group may
// ask for is true already.
func changeOwner(c *changer, groupOnly bool) int {
	var noFollow bool
	c.opts.Bool(&noFollow, "h,no-dereference", "change links, not the files that they lead to")
	c.opts.Ignore("dereference,P")
	spec, model, names := c.split(c.opts.Parse())
	if c.reference != "" {
		spec = attr.Owner(model)
	}
	owner, group, _ := strings.Cut(spec, ":")
	if groupOnly {
		owner, group = "", spec
	}
	for _, id := range [][2]string{{"user", owner}, {"group", group}} {
		if _, known := attr.LookupID(id[1]); !known && id[1] != "" {
			c.Fatalf(1, "invalid %s: %s", id[0], quote.Locale(spec))
		}
	}
	what := "ownership"
	if owner == "" {
		what = "group"
	}
	for _, name := range names {
		c.walk(name, !noFollow && !c.recursive, func(name string, info vfs.Info) {
			if info.Root || !isUser(owner) || !isUser(group) {
				c.check(vfs.EPERM, "changing "+what+" of", name)
			} else if c.verbose {
				c.Printf("%s of %s retained as %s\n", what, quote.Always(name), strings.Trim(spec, ":"))
			}
		})
	}
	return c.Status
}

package container

import (
	_ "embed"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/mirrorbox-eval/mirrorbox/internal/printable"
	"github.com/mirrorbox-eval/mirrorbox/internal/userinput"
	"github.com/mirrorbox-eval/mirrorbox/runtime/sandbox"
)

var (
	//go:embed inside/init.sh
	initScript string
	//go:embed inside/bashenv.sh
	bashenvScript string
	//go:embed inside/call.sh
	callScript string
	//go:embed inside/man.sh
	manScript string
)

// A rootImage is an unpacked image.
type rootImage struct {
	dir  string
	bash string // its path in the image
	// passwd and group are the image's, with the sandbox's user put in.
	passwd, group string
}

func inspectImage(name, dir string) (rootImage, error) {
	root, err := openTree(dir)
	if err != nil {
		return rootImage{}, err
	}
	defer root.close()
	img := rootImage{dir: dir}
	for _, bash := range []string{"/usr/local/bin/bash", "/usr/bin/bash", "/bin/bash"} {
		if info, err := root.stat(bash, 0); err == nil && info.Mode&0o001 != 0 {
			img.bash = bash
		}
	}
	if img.bash == "" {
		return rootImage{}, userinput.Errorf("image %s has no /bin/bash, which runs every command: add bash to it, or choose another image", name)
	}
	accounts := func(file, ifMissing, user string) string {
		data, err := root.read(file, 1<<20)
		if err != nil {
			return ifMissing + user
		}
		return withoutUser(string(data)) + user
	}
	img.passwd = accounts("/etc/passwd", "root:x:0:0:root:/root:/bin/bash\n",
		fmt.Sprintf("%s:x:%d:%[2]d::%s:/bin/bash\n", sandbox.User, sandbox.UID, sandbox.Home))
	img.group = accounts("/etc/group", "root:x:0:\n", fmt.Sprintf("%s:x:%d:\n", sandbox.User, sandbox.UID))
	return img, nil
}

// withoutUser drops the accounts or groups that have the user's name or number.
func withoutUser(accounts string) string {
	var kept strings.Builder
	for line := range strings.SplitSeq(accounts, "\n") {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[0] != sandbox.User && fields[2] != strconv.Itoa(sandbox.UID) {
			kept.WriteString(line + "\n")
		}
	}
	return kept.String()
}

// fixedFiles returns what turns any image into the sandbox of the contract.
func (r *Runtime) fixedFiles(commands []string) ([]sandbox.File, error) {
	text := func(name string, mode fs.FileMode, content string) sandbox.File {
		return sandbox.File{Path: name, Data: []byte(content), Mode: mode, Root: true}
	}
	// With -p, bash takes no functions or options from the agent's environment.
	shebang := "#!" + r.image.bash + " -p\n"
	files := []sandbox.File{
		{Path: sandbox.Home, Mode: fs.ModeDir | 0o755},
		text("/tmp", fs.ModeDir|fs.ModeSticky|0o777, ""),
		text("/etc/passwd", 0o644, r.image.passwd),
		text("/etc/group", 0o644, r.image.group),
		text("/etc/hostname", 0o644, sandbox.Hostname+"\n"),
		text("/etc/hosts", 0o644, "127.0.0.1\tlocalhost "+sandbox.Hostname+"\n::1\tlocalhost\n"),
		text("/run/.containerenv", 0o644, fmt.Sprintf("engine=%q\nruntime=%q\n", "containerd-"+r.version, r.handler.name)),
		text("/usr/local/sbin/man", 0o755, shebang+manScript),
	}
	for _, dir := range mountPoints {
		files = append(files, text(dir, fs.ModeDir|0o755, ""))
	}
	for _, name := range commands {
		if name == "." || !fs.ValidPath(name) || strings.ContainsAny(name, "/\x00") {
			return nil, fmt.Errorf("%q cannot name a command", name)
		}
		files = append(files, text(path.Join(sandbox.CommandDir, name), 0o755, shebang+"name="+printable.Quote(name)+"\n"+callScript))
	}
	return files, nil
}

// mountPoints are covered in the container, where no file under them would show.
var mountPoints = []string{"/dev", "/proc", channelMount}

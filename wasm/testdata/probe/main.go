// Probe is a WASI program that does what its first argument says.
package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
	"unsafe"
)

var hoard [][]byte

func main() {
	var err error
	switch args := os.Args[2:]; os.Args[1] {
	case "describe":
		dir, _ := os.Getwd()
		fmt.Printf("%q %q %s\n", args, os.Getenv("A"), dir)
		os.Exit(len(args))
	case "copy":
		_, err = io.Copy(os.Stdout, os.Stdin)
	case "read":
		var data []byte
		data, err = os.ReadFile(args[0])
		os.Stdout.Write(data)
	case "write":
		err = os.WriteFile(args[0], []byte(args[1]), 0o666)
	case "files":
		err = files()
	case "chance":
		fmt.Println(time.Now().UnixNano(), rand.Text())
	case "sleep":
		time.Sleep(time.Hour)
	case "spin":
		for {
		}
	case "yes":
		for {
			fmt.Println("y")
		}
	case "hoard":
		for {
			hoard = append(hoard, make([]byte, 4<<20))
		}
	case "trap":
		fmt.Println(*(*byte)(unsafe.Add(nil, 1<<31)))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func files() error {
	err := errors.Join(os.MkdirAll("d/gone", 0o777), os.WriteFile("d/a", []byte("hello"), 0o666), os.Rename("d/a", "d/b"),
		os.Symlink("b", "d/soft"), os.Link("d/b", "d/hard"), os.Truncate("d/soft", 4), os.Remove("d/gone"),
		os.Chtimes("d/b", time.Unix(1, 0), time.Unix(86400, 0)))
	file, openErr := os.OpenFile("d/b", os.O_RDONLY, 0)
	middle := make([]byte, 2)
	_, readErr := file.ReadAt(middle, 1)
	target, linkErr := os.Readlink("d/soft")
	fmt.Println(string(middle), target)
	entries, listErr := os.ReadDir("d")
	for _, entry := range entries {
		info, _ := entry.Info()
		fmt.Println(entry.Name(), entry.Type(), info.Size())
	}
	return errors.Join(err, openErr, readErr, linkErr, listErr)
}

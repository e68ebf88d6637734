//go:build ignore

// Unzstd decompresses standard input, for machines that lack the zstd program.
package main

import (
	"log"
	"os"

	"github.com/klauspost/compress/zstd"
)

func main() {
	r, err := zstd.NewReader(os.Stdin)
	if err == nil {
		_, err = r.WriteTo(os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

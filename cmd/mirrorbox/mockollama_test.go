package main

import (
	"io"
	"log"
	"net"
	"os"
	"strings"
)

// serveAsOllama stands in for `ollama serve`, and passes all to the mock at MOCK.
func serveAsOllama() {
	listener, err := net.Listen("tcp", os.Getenv("OLLAMA_HOST"))
	for err == nil {
		var client, mock net.Conn
		if client, err = listener.Accept(); err != nil {
			break
		}
		if mock, err = net.Dial("tcp", strings.TrimPrefix(os.Getenv("MOCK"), "http://")); err == nil {
			go forward(client, mock)
			go forward(mock, client)
		}
	}
	log.Fatal(err)
}

func forward(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}

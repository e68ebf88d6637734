package main

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
)

// serveAsOllama stands in for `ollama serve`, and passes all to the mock at MOCK.
func serveAsOllama() {
	mock, _ := url.Parse(os.Getenv("MOCK"))
	fmt.Println(http.ListenAndServe(os.Getenv("OLLAMA_HOST"), httputil.NewSingleHostReverseProxy(mock)))
}

// Command gendocs writes the configuration reference to the file that its
// argument names.
package main

import (
	"bytes"
	"flag"
	"log"
	"os"

	"example.com/bothy/services/server/internal/platform/config"
)

func main() {
	flag.Parse()
	var page bytes.Buffer
	if err := config.WriteReference(&page); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(flag.Arg(0), page.Bytes(), 0o600); err != nil {
		log.Fatal(err)
	}
}

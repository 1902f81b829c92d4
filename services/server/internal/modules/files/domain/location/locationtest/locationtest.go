// Package locationtest makes small photos and recordings that carry a location, and judges files with programs that
// share no code with Bothy: exiftool, ffmpeg and libheif.
package locationtest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Place is the name that the samples give their location.
const Place = "Braemar"

// position is that location after ISO 6709.
const position = "+57.0686-003.6690/"

// Studio is a folder in which the programs work.
type Studio struct {
	t   testing.TB
	dir string
}

// NewStudio returns an empty Studio.
func NewStudio(t testing.TB) Studio { return Studio{t: t, dir: t.TempDir()} }

// run runs a command whose arguments have no spaces, and returns its output.
func (s Studio) run(command string) string {
	s.t.Helper()
	words := strings.Fields(command)
	program := exec.CommandContext(s.t.Context(), words[0], words[1:]...) //nolint:gosec // The tests wrote the command.
	var problems bytes.Buffer
	program.Dir, program.Stderr = s.dir, &problems
	output, err := program.Output()
	require.NoError(s.t, err, "%s (tools/setup.sh check installs it): %s", command, &problems)
	return string(output)
}

func (s Studio) write(name string, content []byte) {
	s.t.Helper()
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), content, 0o600))
}

func (s Studio) read(name string) []byte {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.dir, name)) //nolint:gosec // The tests chose the name.
	require.NoError(s.t, err)
	return content
}

// ffmpeg writes the file name.
func (s Studio) ffmpeg(name, arguments string) []byte {
	s.t.Helper()
	s.run("ffmpeg -nostdin -v error -y " + arguments + " " + name)
	return s.read(name)
}

// Tags returns all that exiftool finds in a file, one tag to a line.
func (s Studio) Tags(name string, content []byte) string {
	s.t.Helper()
	s.write(name, content)
	return s.run("exiftool -ee -a -G1 -s -n --System:all " + name)
}

var locationTag = regexp.MustCompile(`(?im)^.*(gps|location|latitude|57\.068|` + Place + `).*$`)

// Locations returns the tags in which exiftool finds a location, and any trace of the samples' one in the bytes.
func (s Studio) Locations(name string, content []byte) []string {
	s.t.Helper()
	found := locationTag.FindAllString(s.Tags(name, content), -1)
	for _, trace := range []string{Place, "57.068"} {
		if bytes.Contains(content, []byte(trace)) {
			found = append(found, "bytes: "+trace)
		}
	}
	return found
}

// Decoded returns the pictures and the sound of a file as they are shown, or checksums of them.
func (s Studio) Decoded(name string, content []byte) string {
	s.t.Helper()
	s.write(name, content)
	switch {
	case strings.HasPrefix(name, "big"):
		// None of the decoders reads BigTIFF.
		return s.run("exiftool -a -s -ImageWidth -StripOffsets -Orientation "+name) +
			string(content[bytes.Index(content, []byte(tiffPixels)):][:len(tiffPixels)])
	case strings.HasSuffix(name, ".heic"), strings.HasSuffix(name, ".avif"):
		s.run("heif-convert " + name + " decoded.y4m")
		return string(s.read("decoded.y4m"))
	case strings.HasSuffix(name, ".jxl"):
		// Its boxes make it look like MP4.
		return s.run("ffmpeg -nostdin -v error -xerror -f jpegxl_pipe -i " + name + " -f framemd5 -")
	}
	return s.run("ffmpeg -nostdin -v error -xerror -i " + name + " -map 0:v? -map 0:a? -f framemd5 -")
}

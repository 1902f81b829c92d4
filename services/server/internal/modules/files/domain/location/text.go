package location

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	// otherNumbers matches dates, versions and times, whose parts would pass for decimals, and the fields and
	// styles of a subtitle in the SubStation format.
	otherNumbers = regexp.MustCompile(`(?i)\d+(\.\d+){2,}|\bv(ersion)?\.? ?\d+\.\d+|\d+(:\d\d)+(\.\d+)?|` +
		`\b[01]\d\.(19|20)\d\d\D{1,8}[01]\d\.(19|20)\d\d\b|^\d+,\d+,[^,]*,[^,]*,\d+,\d+,\d+,|\{\\[^}]*\}`)
	numbers = regexp.MustCompile(`\d+(\.\d+)?`)
	// decimalPair matches two numbers with four decimals anywhere, or two with three decimals side by side.
	decimalPair = regexp.MustCompile(`(?is)\d[.,]\d{4}.*\d[.,]\d{4}|` +
		`\d\.\d{3,}([\s,;/°+−-]|[NSEWO]|north|south|east|west)+\d{1,3}\.\d{3}`)
	// degrees matches degrees with minutes or a direction, and two numbers that each have a direction.
	degrees = regexp.MustCompile(`\d ?(°|º|deg) ?(\d+([.,]\d+)? ?['′’]|[NSEW]\b)|\b[NSEW] ?[\d.,]+ ?[°º]|` +
		`\d['"]? ?[NS][ ,;/]+\d[\d .:,'"]*[EWO]\b|\b[NS] ?\d+[ .:,]\d[\d .:,'"]*[EWO] ?\d`)
	positionWord   = regexp.MustCompile(`(?i)\b(` + positionWords + `)\b`)
	labelledNumber = regexp.MustCompile(`(?i)\b(` + positionWords + `)[\s:=("',+−-]*\d`)
)

const positionWords = `gps|gnss|geo|lat|latitude|lon|lng|longt?itude|g[pn](rmc|gga|gll)`

// mayNamePosition errs towards yes, because its answer only marks a file.
func mayNamePosition(cue string) bool {
	rest := otherNumbers.ReplaceAllString(cue, "#")
	return degrees.MatchString(cue) || decimalPair.MatchString(rest) || labelledNumber.MatchString(rest) ||
		positionWord.MatchString(rest) && len(numbers.FindAllString(rest, 2)) == 2
}

// isReading errs towards no. It wants a position that is labelled as one, among the values of other instruments.
func isReading(cue string) bool {
	const fewestValues = 5
	rest := otherNumbers.ReplaceAllString(cue, "#")
	return labelledNumber.MatchString(rest) && decimalPair.MatchString(rest) &&
		len(numbers.FindAllString(rest, fewestValues)) == fewestValues
}

// isTelemetry tells the text tracks of drones and dashboard cameras from subtitles and chapters: most of their
// samples are readings, or no text at all. In a track that stays, any such sample or position raises doubt.
func (f *file) isTelemetry(t track, samples iter.Seq[span]) bool {
	var readings, others int
	var doubt bool
	for sample := range samples {
		cue, isText := f.cue(t, sample)
		switch {
		case !isText || isReading(cue):
			readings++
		case cue != "":
			others++
			doubt = doubt || sample.size() > pieceBytes || mayNamePosition(cue)
		}
		doubt = doubt || isText && hasLength(t) && strings.Contains(cue, "\x00")
	}
	if readings > max(others, 1) {
		return true
	}
	f.doubt = f.doubt || doubt || readings > 0
	return false
}

// hasLength reports whether the samples of a text track start with the length of their text.
func hasLength(t track) bool { return slices.Contains([]string{"text", "tx3g"}, t.format) }

// cue returns the text of a sample, unless a camera has put data of its own there.
func (f *file) cue(t track, sample span) (cue string, isText bool) {
	const lengthBytes, garminMark = 2, "PNDM"
	data := []byte(f.startOf(sample, pieceBytes+lengthBytes))
	if !hasLength(t) || len(data) < lengthBytes {
		return string(data), true
	}
	length, data := int(data[0])<<8|int(data[1]), data[lengthBytes:]
	if length > len(data) || length == 0 && bytes.HasPrefix(data, []byte(garminMark)) {
		return "", false
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data[:length]))
	// Styles follow the text, but so does the position of some cameras.
	f.doubt = f.doubt || err != nil || length > 0 && mayNamePosition(string(data[length:]))
	if length == 0 && mayNamePosition(string(data)) {
		return "", false
	}
	return strings.TrimRight(text, "\x00"), true
}

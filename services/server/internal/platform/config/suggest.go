package config

import (
	"fmt"
	"strings"
)

// maxTypos is how many edits a name may be from the one it is taken to mean.
const maxTypos = 2

// suggestion returns a clause that names what the user probably meant, or "":
// a name that is spelled nearly alike, or else the same key in another section.
func suggestion(name string, known []string) string {
	best, fewest := "", maxTypos+1
	for _, candidate := range known {
		if edits := editDistance(letters(name), letters(candidate)); edits < fewest {
			best, fewest = candidate, edits
		}
	}
	leaf := name[strings.LastIndex(name, ".")+1:]
	for _, candidate := range known {
		if best == "" && (strings.HasPrefix(candidate, name+"_") || strings.HasSuffix("."+candidate, "."+leaf)) {
			best = candidate
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %s?", best)
}

var separators = strings.NewReplacer("_", "", "-", "", ".", "")

// letters makes dataDir, data-dir and DATA_DIR compare equal.
func letters(name string) string {
	return separators.Replace(strings.ToLower(name))
}

// editDistance is the Levenshtein distance in bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

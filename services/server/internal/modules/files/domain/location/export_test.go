package location

import "bytes"

// Shown returns the ranges of a file that it lists as pixels or samples, each as its start and its end.
func Shown(content []byte, maxPlanBytes int64) (ranges [][2]int64) {
	f, _ := examine(bytes.NewReader(content), int64(len(content)), "video/mp4", maxPlanBytes)
	for _, spans := range f.shown {
		for s := range spans {
			if f.damaged {
				return ranges
			}
			if s = (span{max(s.start, 0), min(s.end, f.size)}); s.size() > 0 {
				ranges = append(ranges, [2]int64{s.start, s.end})
			}
		}
	}
	return ranges
}

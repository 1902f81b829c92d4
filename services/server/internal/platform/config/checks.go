package config

import (
	"fmt"
	"net"
)

// s3MaxParts is the most parts that an S3 multipart upload may have. It binds
// every driver, so that an instance can change its store and keep its settings.
const s3MaxParts = 10000

// crossChecks are the rules between two keys. Each reads "first relation second".
var crossChecks = []struct {
	first, relation, second string
	holds                   func(Config) bool
}{
	{
		"file.max_upload_bytes", fmt.Sprintf("must fit into %d parts of", s3MaxParts), "file.upload_part_bytes",
		func(c Config) bool { return c.File.MaxUploadBytes <= s3MaxParts*c.File.UploadPartBytes },
	},
	{
		"message.max_content_bytes", "must be less than", "http.max_body_bytes",
		func(c Config) bool { return c.Message.MaxContentBytes < c.HTTP.MaxBodyBytes },
	},
	{
		"http.page_size_default", "must not exceed", "http.page_size_max",
		func(c Config) bool { return c.HTTP.PageSizeDefault <= c.HTTP.PageSizeMax },
	},
	{
		"metrics.listen", "must not overlap", "http.listen",
		func(c Config) bool { return !overlap(c.Metrics.Listen, c.HTTP.Listen) },
	},
	{
		"file.fs.root", "must differ from", "data_dir",
		func(c Config) bool { return c.File.FS.Root != c.DataDir },
	},
}

func (l *loader) crossCheck() {
	for _, check := range crossChecks {
		if !l.refused[check.first] && !l.refused[check.second] && !check.holds(l.cfg) {
			l.problemf("%s %s %s", check.first, check.relation, check.second)
		}
	}
}

// overlap reports whether two listeners would claim the same port. Port 0 asks
// for any free one.
func overlap(a, b string) bool {
	hostA, portA, errA := net.SplitHostPort(a)
	hostB, portB, errB := net.SplitHostPort(b)
	if errA != nil || errB != nil || portA != portB || portA == "0" {
		return false
	}
	everywhere := func(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }
	return hostA == hostB || everywhere(hostA) || everywhere(hostB)
}

package clamd

import (
	"archive/zip"
	"bytes"
	"hash/crc32"
	"slices"
	"sync"

	"example.com/bothy/services/server/internal/modules/files/domain"
)

type probe struct {
	content  []byte
	expected domain.Finding
	remedy   string
}

var probes = sync.OnceValue(func() []probe {
	return []probe{
		{EICAR(), domain.Infected, "It does not detect the EICAR test file: install its signatures with freshclam."},
		{
			EncryptedZip(),
			domain.Encrypted,
			"It passes encrypted archives: set AlertEncrypted yes and ScanArchive yes in clamd.conf.",
		},
		{NestedZip(), domain.OverLimit, "It passes files beyond its limits: set AlertExceedsMax yes in clamd.conf."},
	}
})

// EICAR returns the harmless file that every virus scanner reports. It is kept
// backwards, so that scanners leave the source and the binary alone.
func EICAR() []byte {
	content := []byte(`*H+H$!ELIF-TSET-SURIVITNA-DRADNATS-RACIE$}7)CC7)^P(45XZP\4[PA@%P!O5X`)
	slices.Reverse(content)
	return content
}

// EncryptedZip returns an archive whose entry is marked as needing a password.
func EncryptedZip() []byte {
	const encrypted = 1
	return archive(encrypted, []byte("Without the password, any bytes will do for the cipher text."))
}

// NestedZip returns archives within archives, deeper than any MaxRecursion that clamd accepts.
func NestedZip() []byte {
	content := []byte("Nothing is hidden at the bottom of this probe.")
	for range 110 {
		content = archive(0, content)
	}
	return content
}

// archive returns a zip with one stored entry. Writing to memory cannot fail.
func archive(flags uint16, content []byte) []byte {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	size := uint64(len(content))
	entry, _ := writer.CreateRaw(&zip.FileHeader{
		Name:               "probe",
		Flags:              flags,
		CRC32:              crc32.ChecksumIEEE(content),
		CompressedSize64:   size,
		UncompressedSize64: size,
	})
	_, _ = entry.Write(content)
	_ = writer.Close()
	return out.Bytes()
}

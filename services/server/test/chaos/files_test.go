package chaos_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"

	"example.com/bothy/services/server/client"
	"example.com/bothy/services/server/internal/modules/files/adapters/clamd"
)

const (
	malwareEvery = 5
	// One upload in twoPartsEvery has two parts. All others are small.
	twoPartsEvery = 40
	recentUploads = 8
)

// share uploads a file and sends it, to the agent or to everybody.
func (m *team) share(ctx context.Context, random *rand.Rand) {
	size := 100 + random.IntN(50_000)
	if random.IntN(twoPartsEvery) == 0 {
		size += partBytes
	}
	file, ok := m.upload(ctx, size, random.IntN(2) == 0)
	switch {
	case !ok:
	case random.IntN(4) == 0:
		m.trigger(ctx, file.id)
	default:
		m.send(ctx, m.alex, m.channel.MainThreadID, "a file", file.id)
	}
}

func (m *team) upload(ctx context.Context, size int, inParts bool) (upload, bool) {
	sent := upload{label: fmt.Sprint("file ", client.NewID())}
	m.record.note(func() { sent.malware = len(m.record.uploads)%malwareEvery == 1 })
	content := bytes.Repeat([]byte(sent.label+"\n"), size/len(sent.label))
	if sent.malware {
		content = append(content, clamd.EICAR()...)
	}
	file, ok := persist(ctx, m.record, "upload", func() (client.File, error) {
		if inParts {
			whole := client.BytesUpload("notes.txt", content)
			whole.Key = sent.label
			return m.alex.Upload(ctx, m.channel.ID, whole)
		}
		params := &client.UploadFileParams{Name: "notes.txt", IdempotencyKey: new(sent.label[len("file "):])}
		return client.Created(
			m.alex.UploadFileWithBodyWithResponse(
				ctx,
				m.channel.ID,
				params,
				"application/octet-stream",
				bytes.NewReader(content),
			),
		)
	})
	if sent.id, sent.sha256 = file.ID, sha256.Sum256(content); ok {
		m.record.note(func() { m.record.uploads = append(m.record.uploads, sent) })
	}
	return sent, ok
}

// downloadRecent asks for files whose check may not have ended.
func (m *team) downloadRecent(ctx context.Context, random *rand.Rand) {
	uploads := m.record.keptUploads()
	recent := uploads[max(0, len(uploads)-recentUploads):]
	if len(recent) == 0 {
		return
	}
	if err := m.download(ctx, recent[random.IntN(len(recent))]); err != nil && !later(err) &&
		client.Status(err) != http.StatusConflict {
		m.record.refusedUnlessUndone(ctx, "download", err)
	}
}

// downloadAll is for a cluster at rest, which has to serve every harmless file and no other.
func (m *team) downloadAll(ctx context.Context) {
	for _, file := range m.record.keptUploads() {
		if err := m.download(ctx, file); err != nil && (!file.malware || !client.Is(err, "file_blocked")) {
			m.record.refused("download "+file.id.String(), err)
		}
	}
}

// download judges by what clamd itself has said, not by what the server has stored about it.
func (m *team) download(ctx context.Context, file upload) error {
	response, err := m.alex.DownloadFile(ctx, file.id)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, passed := m.cluster.passed.Load(file.label)
	content, err := io.ReadAll(response.Body)
	m.record.note(func() {
		m.record.downloads++
		if !passed || file.malware {
			m.record.unchecked = append(m.record.unchecked, file.id.String())
		}
		if err == nil && sha256.Sum256(content) != file.sha256 {
			m.record.wrong = append(m.record.wrong, file.id.String())
		}
	})
	return err
}

package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/bothy/services/server/internal/api"
)

const photosAtOnce = 8

func measurePhotos(ctx context.Context, r *rig) error {
	photo, err := grainyPhoto(r.megapixels)
	if err != nil {
		return err
	}
	for range r.runs {
		// A site for each run starts the peak of memory anew.
		err := r.withSite(ctx, 1, []string{"BOTHY_FILE__SCAN__MODE=off"}, func(ctx context.Context, s *site) error {
			return comparePhotos(ctx, s, photo)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// grainyPhoto returns a JPEG with about as many bytes a pixel as that of a phone.
func grainyPhoto(megapixels int) ([]byte, error) {
	unit := int(math.Sqrt(float64(megapixels) * 1e6 / 12))
	pixels := image.NewYCbCr(image.Rect(0, 0, 4*unit, 3*unit), image.YCbCrSubsampleRatio420)
	grain := rand.NewChaCha8([32]byte{})
	for _, plane := range [][]byte{pixels.Y, pixels.Cb, pixels.Cr} {
		_, _ = grain.Read(plane) // It never fails.
		for i := range plane {
			plane[i] = 120 + plane[i]%12
		}
	}
	var photo bytes.Buffer
	err := jpeg.Encode(&photo, pixels, &jpeg.Options{Quality: 88})
	return photo.Bytes(), err
}

func comparePhotos(ctx context.Context, s *site, photo []byte) error {
	began := time.Now()
	if _, err := jpeg.Decode(bytes.NewReader(photo)); err != nil {
		return err
	}
	floor := time.Since(began)
	c, err := s.node.dial(ctx, s.person(0).token)
	if err != nil {
		return err
	}
	before, err := s.node.memory()
	if err != nil {
		return err
	}
	// timed measures from the upload to the end of the check, for the last of contents and for all.
	timed := func(contents ...[]byte) (last, all time.Duration, err error) {
		began := time.Now()
		files := make([]api.File, len(contents))
		var lastBegan time.Time
		for i, content := range contents {
			lastBegan = time.Now()
			if files[i], err = s.uploadWhole(c, content); err != nil {
				return 0, 0, err
			}
		}
		for i := len(files) - 1; i >= 0 && err == nil; i-- {
			if err = awaitCheck(ctx, c, files[i]); last == 0 {
				last = time.Since(lastBegan)
			}
		}
		return last, time.Since(began), err
	}
	_, alone, err := timed(photo)
	if err != nil {
		return err
	}
	batch := slices.Repeat([][]byte{photo}, photosAtOnce)
	note, all, err := timed(append(batch, []byte("abc"))...)
	if err != nil {
		return err
	}
	after, err := s.node.memory()
	inMilliseconds := func(name string, value time.Duration, against string, reference time.Duration) figure {
		return figure{
			name:      name,
			unit:      "ms",
			value:     1000 * value.Seconds(),
			against:   against,
			reference: 1000 * reference.Seconds(),
		}
	}
	one := inMilliseconds(fmt.Sprintf("one photo of %.1f MiB", float64(len(photo))/mib), alone, "decoding", floor)
	behind := inMilliseconds("3 bytes behind 8 photos", note, "one photo", alone)
	one.atMost, behind.atMost = 1.75, 0.25
	s.report.add(
		one,
		inMilliseconds("8 photos", all, "one photo", alone),
		behind,
		figure{
			name:   "memory growth with photos",
			unit:   "MiB",
			value:  (after.peak - before.resident) / mib,
			atMost: 256,
		},
	)
	return err
}

func (s *site) uploadWhole(c *conn, content []byte) (file api.File, err error) {
	path := fmt.Sprintf("/channels/%s/files?name=upload", s.rooms[0].ID)
	head := c.head(http.MethodPost, path, int64(len(content)), "Content-Type: application/octet-stream")
	answer, err := c.exchange(append(head, content...))
	if err != nil {
		return file, err
	}
	err = json.Unmarshal(answer, &file)
	return file, err
}

// awaitCheck returns once a file is complete. An image must have thumbnails then.
func awaitCheck(ctx context.Context, c *conn, file api.File) error {
	err := await(ctx, "the check of a file", func() (bool, error) {
		err := c.call(http.MethodGet, "/files/"+file.ID.String(), nil, &file)
		return file.UploadState == api.FileUploadStateComplete, err
	})
	if err == nil && file.Width > 0 && len(file.Thumbnails) == 0 {
		return fmt.Errorf("the photo %s has no thumbnails", file.ID)
	}
	return err
}

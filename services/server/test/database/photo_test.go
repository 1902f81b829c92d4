package database_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain/location/locationtest"
	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
)

func TestRewind_APhotoThatIsPendingAgainIsKept(t *testing.T) {
	requireKeptAfterRewind(t, picturetest.JPEG(t, 40, 20, 6))
}

func TestRewind_AVideoThatIsPendingAgainIsKept(t *testing.T) {
	requireKeptAfterRewind(t, locationtest.Located["keys.mov"](locationtest.NewStudio(t)))
}

func requireKeptAfterRewind(t *testing.T, original []byte) {
	eachRewind(t, func(t *testing.T, s *site, keep func() func()) {
		photo := s.Alex.Upload(s.Allgemein, "photo", original)
		s.Alex.Say(s.Main, "", photo.ID)
		rewind := keep()
		s.RunJobs()
		checked, content, stored := s.Alex.File(photo.ID), s.Alex.Download(photo.ID).OK().Body, s.Stored()

		rewind()
		snapshot(t, s.Alex)
		require.Eventually(t, func() bool { return s.TryJobs() == nil }, patience, poll)
		s.CleanFiles(0)
		require.Equal(t, checked, s.Alex.File(photo.ID))
		require.Equal(t, content, s.Alex.Download(photo.ID).OK().Body)
		require.Equal(t, stored, s.Stored())
	})
}
